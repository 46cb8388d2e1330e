#include "cluster/resource_arrays.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stowage {

void ResourceArrays::Resize(size_t nodes) {
  if (sums.size() == nodes) return;
  sums.resize(nodes);
  free.resize(nodes, INT64_MAX);  // So that a slot that no node has had is never the one with least.
  doubles_.reset();
  least_free.resize(nodes / NodeMask::kWordBits, INT64_MAX);
  huge.Grow(nodes);
  utilization.Resize(nodes);
}

void ResourceArrays::SetAllocatable(NodeId node, int64_t allocatable) {
  const auto capacity = static_cast<double>(allocatable);
  sums[node].allocatable = allocatable;
  sums[node].reciprocal = allocatable == 0 ? 0 : 1 / capacity;
  huge.Set(node, allocatable >= kHugeCapacity);
  if (utilization.LowerUnitFor(capacity)) {
    for (size_t i = 0; i < sums.size(); ++i) {
      const auto other = IdAt<NodeId>(i);
      if (sums[other].allocatable > 0) utilization.SetCapacity(other, static_cast<double>(sums[other].allocatable));
    }
  }
  utilization.SetCapacity(node, capacity);
  if (doubles_) {
    doubles_->capacity[Index(node)] = capacity;
    doubles_->reciprocal[Index(node)] = sums[node].reciprocal;
  }
  UpdateViews(node);
}

const ResourceArrays::Doubles& ResourceArrays::doubles() const {
  if (doubles_) return *doubles_;
  Doubles& made = doubles_.emplace(Doubles());
  for (auto* view : {&made.capacity, &made.reciprocal, &made.requested, &made.scored}) view->reserve(sums.size());
  for (const Sums& own : sums) {
    made.capacity.push_back(static_cast<double>(own.allocatable));
    made.reciprocal.push_back(own.reciprocal);
    made.requested.push_back(static_cast<double>(Saturate(own.requested)));
    made.scored.push_back(static_cast<double>(Saturate(own.scored)));
  }
  return made;
}

void ResourceArrays::UpdateViews(NodeId node) {
  const Sums& own = sums[node];
  STOWAGE_ASSERT(own.requested >= 0 && own.scored >= 0);
  const size_t word = Index(node) / NodeMask::kWordBits;
  const int64_t now_free = own.allocatable - Saturate(own.requested);
  const int64_t before = std::exchange(free[Index(node)], now_free);
  if (now_free < least_free[word]) {
    least_free[word] = now_free;
  } else if (now_free > before && before == least_free[word]) {
    least_free[word] = std::ranges::min(std::span(free).subspan(word * NodeMask::kWordBits, NodeMask::kWordBits));
  }
  if (!scorable) return;
  const auto requested = static_cast<double>(Saturate(own.requested));
  const auto scored = static_cast<double>(Saturate(own.scored));
  utilization.SetUse(node, requested * own.reciprocal, scored * own.reciprocal);
  if (!doubles_) return;
  doubles_->requested[Index(node)] = requested;
  doubles_->scored[Index(node)] = scored;
}

}  // namespace stowage
