#pragma once

#include <optional>
#include <span>
#include <string>

#include "kube/http.h"

// The scheduler's writes. Each names the uid or resourceVersion that it was decided on, so that it cannot hit an
// object that has since been replaced.
namespace stowage {

// The API server copies `annotations` to the pod as it binds it.
Request BindRequest(const ObjectMeta& pod, std::string_view node, std::span<const Label> annotations);

// The volume controller completes what these two begin.
Request ReserveVolumeRequest(const PersistentVolume& volume, const PersistentVolumeClaim& claim);
Request SelectNodeRequest(const PersistentVolumeClaim& claim, std::string_view node);

// Sets the PodScheduled condition to False, and sets or clears the nominated node.
Request UnscheduledRequest(const Pod& pod, std::string_view reason, std::string_view message,
                           std::string_view nominated_node);

Request MarkPreemptedRequest(const ObjectMeta& victim, std::string_view scheduler_name);
Request DeletePodRequest(const ObjectMeta& pod);

}  // namespace stowage
