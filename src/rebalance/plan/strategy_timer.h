#pragma once

#include <chrono>
#include <vector>

#include "rebalance/plan/pass.h"

namespace stowage {

// Adds up how long each of a pass's strategies takes to plan.
class StrategyTimer {
 public:
  explicit StrategyTimer(const Pass& pass) {
    for (const StrategyContext& each : pass.strategies())
      times_.push_back({std::string(each.entry.name), each.profile.name});
  }

  template <class Work>
  void Time(size_t strategy, Work work) {
    const auto started = std::chrono::steady_clock::now();
    work();
    times_[strategy].seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  }

  const std::vector<StrategyTime>& times() const { return times_; }

 private:
  std::vector<StrategyTime> times_;
};

}  // namespace stowage
