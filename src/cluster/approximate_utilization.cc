#include "cluster/approximate_utilization.h"

namespace stowage {

std::optional<ApproximateUtilization::Request> ApproximateUtilization::Scale(int64_t request) const {
  constexpr int kMostShift = 4;
  double scaled = static_cast<double>(request) / unit_ * kWhole;
  for (int shift = 0; shift <= kMostShift; ++shift, scaled /= 2) {
    if (scaled <= UINT16_MAX) return Request{static_cast<uint16_t>(scaled), shift};
  }
  return std::nullopt;
}

uint16_t ApproximateUtilization::ReciprocalOf(double capacity) const {
  return capacity == 0 ? 0 : static_cast<uint16_t>(std::min<double>(0x1p16 * unit_ / capacity, UINT16_MAX));
}

void ApproximateUtilization::SetCapacity(NodeId node, std::span<const double> capacities) {
  const double capacity = capacities[Index(node)];
  if (capacity > 0 && capacity < unit_) {
    while (capacity < unit_) unit_ /= 2;
    std::ranges::transform(capacities, reciprocal_.begin(), [&](double each) { return ReciprocalOf(each); });
  }
  reciprocal_[Index(node)] = ReciprocalOf(capacity);
  lacking_count_ -= lacking_.Has(node) ? 1 : 0;
  capacity == 0 ? lacking_.Add(node) : lacking_.Remove(node);
  lacking_count_ += lacking_.Has(node) ? 1 : 0;
}

void ApproximateUtilization::Resize(size_t capacity) {
  for (auto* view : {&reciprocal_, &requested_, &scored_}) view->resize(capacity);
  lacking_.Grow(capacity);
}

}  // namespace stowage
