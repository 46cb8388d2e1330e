#pragma once

#include <boost/container/small_vector.hpp>
#include <string>

#include "cluster/pod_resources.h"
#include "model/pod.h"

namespace stowage {

// Pods that are equal in all that scheduling reads. Plugins see a class, never a pod.
struct PodClass {
  struct Placement {
    PodId pod{};
    NodeId node{};
  };

  ClassId id{};
  uint64_t serial = 0;  // Unlike the id, never reused: the key for caches.

  Shared<PodSpec> spec;
  std::string ns;
  Labels labels;
  Labels annotations;
  std::string controller_kind;
  std::string controller_name;
  bool terminating = false;

  PodResources resources;
  // Copied from the spec, for the passes over all pods, which would otherwise wait for memory.
  int32_t priority = 0;
  uint32_t volumes = 0;  // Its claims and disks.
  bool has_affinity_terms = false;
  bool has_host_ports = false;

  boost::container::small_vector<Placement, 1> placed;
  size_t members = 0;
  size_t stored = 0;  // The members that are real pods, and not ones that a Trial or a plan has made up.
};

}  // namespace stowage
