#include "cluster/resource_arrays.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stowage {

void ResourceArrays::Resize(size_t nodes) {
  if (sums.size() == nodes) return;
  sums.resize(nodes);
  free.resize(nodes);
  for (auto* view : {&capacity, &reciprocal, &requested, &scored}) view->resize(nodes);
  least_free.resize(nodes / NodeMask::kWordBits);
  huge.Grow(nodes);
  utilization.Resize(nodes);
}

void ResourceArrays::SetAllocatable(NodeId node, int64_t allocatable) {
  sums[node].allocatable = allocatable;
  capacity[Index(node)] = static_cast<double>(allocatable);
  sums[node].reciprocal = reciprocal[Index(node)] = allocatable == 0 ? 0 : 1 / static_cast<double>(allocatable);
  huge.Set(node, allocatable >= kHugeCapacity);
  utilization.SetCapacity(node, capacity);
  UpdateViews(node);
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
    const auto in_word = std::span(free).subspan(word * NodeMask::kWordBits, NodeMask::kWordBits);
    // If the word's last node still has the old minimum, it stands. So it is while nodes are first filled in.
    if (in_word.back() != before) least_free[word] = std::ranges::min(in_word);
  }
  if (!scorable) return;
  const double now_requested = requested[Index(node)] = static_cast<double>(Saturate(own.requested));
  const double now_scored = scored[Index(node)] = static_cast<double>(Saturate(own.scored));
  utilization.SetUse(node, now_requested * own.reciprocal, now_scored * own.reciprocal);
}

}  // namespace stowage
