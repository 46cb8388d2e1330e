#pragma once

#include <cstddef>
#include <cstdint>

namespace stowage::cel {

// What one evaluation may still do. Work is paid for before it is done, so this bounds memory too.
class Budget {
 public:
  // Kubernetes' limit on the cost of a selector, in which an operation is about 1.
  static constexpr int64_t kMostCost = 1'000'000;
  // Kubernetes charges nothing for literals and logic. They take time, so here they count for a fraction.
  static constexpr int64_t kStepsPerCost = 16;

  // Each returns false once the budget has run out, and from then on.
  bool Step(size_t steps = 1) { return (steps_ += static_cast<int64_t>(steps)) <= kMostSteps; }
  bool Spend(size_t cost) { return Step(cost * kStepsPerCost); }
  bool SpendOnText(size_t bytes) { return Step(bytes); }

  bool is_spent() const { return steps_ > kMostSteps; }
  int64_t cost() const { return steps_ / kStepsPerCost; }

 private:
  static constexpr int64_t kMostSteps = kMostCost * (kStepsPerCost + 2);

  int64_t steps_ = 0;
};

}  // namespace stowage::cel
