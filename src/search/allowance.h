#pragma once

#include <cstdint>
#include <limits>
#include <stop_token>
#include <utility>

#include "base/clock.h"

namespace stowage::search {

// How much more work may be done: until an instant, for some iterations, or until a stop is requested.
// An iteration is one look for the best shift or swap, and other work is counted in the same measure.
class Allowance {
 public:
  static constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

  Allowance() = default;
  Allowance(Instant deadline, int64_t iterations, std::stop_token stop)
      : deadline_(deadline), iterations_(iterations), stop_(std::move(stop)) {}

  void Spend(int64_t iterations) { spent_ += iterations; }
  int64_t spent() const { return spent_; }
  bool IsUsedUp() const { return spent_ >= iterations_ || stop_.stop_requested() || Clock::now() >= deadline_; }

 private:
  Instant deadline_;
  int64_t iterations_ = 0;
  std::stop_token stop_;
  int64_t spent_ = 0;
};

}  // namespace stowage::search
