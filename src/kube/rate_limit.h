#pragma once

#include <algorithm>

#include "base/clock.h"

namespace stowage {

// A token bucket, kept as the time at which it will be full again. A negative rate sets no limit.
class RateLimit {
 public:
  RateLimit(double per_second, int32_t burst)
      : interval_(per_second > 0 ? static_cast<int64_t>(std::min(1e9 / per_second, kLongestNanos)) : 0),
        slack_(static_cast<int64_t>(std::min(static_cast<double>(interval_.count()) * (burst - 1), kLongestNanos))) {}

  Instant NextAllowed() const { return full_at_ - slack_; }
  void Take(Instant now) { full_at_ = std::max(full_at_, now) + interval_; }

 private:
  static constexpr double kLongestNanos = 1e17;

  Duration interval_;
  Duration slack_;
  Instant full_at_;
};

}  // namespace stowage
