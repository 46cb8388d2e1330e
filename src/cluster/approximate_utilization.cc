#include "cluster/approximate_utilization.h"

namespace stowage {

bool ApproximateUtilization::LowerUnitFor(double capacity) {
  if (capacity <= 0 || capacity >= unit_) return false;
  while (capacity < unit_) unit_ /= 2;
  return true;
}

void ApproximateUtilization::SetCapacity(NodeId node, double capacity) {
  reciprocal_[Index(node)] =
      capacity == 0 ? 0 : static_cast<uint16_t>(std::min<double>(0x1p16 * unit_ / capacity, UINT16_MAX));
  lacking_count_ -= lacking_.Has(node) ? 1 : 0;
  capacity == 0 ? lacking_.Add(node) : lacking_.Remove(node);
  lacking_count_ += lacking_.Has(node) ? 1 : 0;
}

void ApproximateUtilization::Resize(size_t capacity) {
  for (auto* view : {&reciprocal_, &free_by_requests_, &free_by_scores_}) view->resize(capacity);
  lacking_.Grow(capacity);
}

}  // namespace stowage
