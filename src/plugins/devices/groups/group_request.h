#pragma once

#include <string>
#include <vector>

#include "model/pod_spec.h"
#include "plugins/devices/groups/device_info.h"

namespace stowage {

// What a pod asks of device groups, from its annotation and its containers' counts of nvidia.com/gpu.
struct GroupRequest {
  struct Member {
    int64_t gpus = 0;
    bool alone = false;  // An init container that ends before the others start, which a sidecar does not.
  };

  // `annotation` may be null.
  [[nodiscard]] static Result<GroupRequest> Of(const std::string* annotation, const PodSpec& spec);

  PodDeviceInfo info;
  std::vector<Member> members;  // One for each of info.containers.
  bool wants_closest = true;    // Its counts stand for the closest-linked cards, rather than for any.
  bool needs_groups = false;    // It asks for more than a node without the annotation could give.
  bool counts_gpus = false;
  bool is_allocated = false;  // Some container has its devices already.

  bool empty() const { return !needs_groups && !counts_gpus; }
};

}  // namespace stowage
