#pragma once

#include <optional>
#include <span>
#include <string>

#include "framework/pre_bind.h"
#include "kube/http.h"

// The scheduler's writes. Each names the uid or resourceVersion that it was decided on, so that it cannot hit an
// object that has since been replaced.
namespace stowage {

// The API server copies `annotations` to the pod as it binds it. It refuses if the pod has changed since `pod`.
Request BindRequest(const ObjectMeta& pod, std::string_view node, std::span<const Label> annotations);

Request PatchRequest(const ObjectPatch& patch);

// Sets the PodScheduled condition to False, and sets or clears the nominated node. A new `probed` time makes the write
// a change, whatever the condition said before.
Request UnscheduledRequest(const Pod& pod, std::string_view reason, std::string_view message,
                           std::string_view nominated_node, std::optional<Time> probed = std::nullopt);

Request NominateRequest(const ObjectMeta& pod, std::string_view node);
// It goes through the pod's status, which a scheduler's role may write.
ObjectPatch AnnotationsPatch(const ObjectMeta& pod, std::span<const Label> annotations);

Request MarkPreemptedRequest(const ObjectMeta& victim, std::string_view scheduler_name);
Request DeletePodRequest(const ObjectMeta& pod);

}  // namespace stowage
