#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>

#include "cluster/pod_resources.h"
#include "cluster/pod_traits.h"
#include "model/pod.h"

namespace stowage {

// Pods that are equal in all that scheduling reads. Plugins see a class, never a pod.
struct PodClass {
  struct Placement {
    PodId pod{};
    NodeId node{};
  };

  uint64_t serial = 0;  // Unlike the id, never reused: the key for caches.
  ClassId id{};
  // These three come from the spec, for the passes over all pods, which would otherwise wait for memory.
  int32_t priority = 0;
  uint32_t volumes = 0;  // Its claims and disks.
  PodTraits traits = PodTraits::kAnyPod;
  bool terminating = false;
  mutable std::optional<bool> may_name_group;  // Kept by MayNameGroup.

  PodResources resources;
  boost::container::small_vector<Placement, 1> placed;
  size_t members = 0;
  size_t stored = 0;  // The members that are real pods, and not ones that a Trial or a plan has made up.

  Shared<PodSpec> spec;
  std::string ns;
  Labels labels;
  Labels annotations;
  std::string controller_kind;
  std::string controller_name;

  bool HasAny(PodTraits wanted) const { return Overlap(traits, wanted); }
};

}  // namespace stowage
