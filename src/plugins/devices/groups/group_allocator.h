#pragma once

#include <memory>
#include <span>
#include <vector>

#include "plugins/devices/groups/group_search.h"
#include "plugins/devices/groups/translation.h"

namespace stowage {

// Where a pod's requests go on one node.
struct GroupAllocation {
  GroupFit fit = GroupFit::kDoesNotFit;
  // The rest is set only where it fits.
  std::shared_ptr<const Translation> translation;
  std::vector<std::vector<size_t>> targets;  // For each phase, the node's leaf for each leaf of the request.
  std::vector<DeviceUse> use;                // Of each of the node's leaves, with the pod on it.
  double score = 0;                          // The mean fullness of the node's resources.
};

// Fits one pod's request to nodes. It keeps its translations, since most nodes share a few.
class GroupAllocator {
 public:
  explicit GroupAllocator(GroupRequest request) : request_(std::move(request)) {}

  const GroupRequest& request() const { return request_; }

  // `used` has an entry for each of the layout's leaves.
  GroupAllocation Allocate(const GroupLayout& layout, std::span<const int64_t> used);
  // The pod's annotation with an allocation written in.
  PodDeviceInfo Describe(const GroupAllocation& allocation, const GroupLayout& layout, std::string_view node) const;

 private:
  GroupAllocation AllocateTied(const GroupLayout& layout, std::span<const int64_t> used, std::span<const GpuTies> ties);

  GroupRequest request_;
  FlatMap<uint64_t, std::shared_ptr<const Translation>> translations_;
};

// Adds to `used` what a pod holds by its annotation. Returns the resources that it names and the node lacks.
std::vector<std::string> ChargeAllocated(const GroupRequest& request, const GroupLayout& layout,
                                         std::span<int64_t> used);

}  // namespace stowage
