#pragma once

#include <map>
#include <string>

#include "base/clock.h"
#include "rebalance/plan/pass_result.h"
#include "rebalance/plan/plan_options.h"

namespace stowage {

// What one pass of the rebalancer leaves for the next. Losing it costs caution, and nothing else.
class RebalanceHistory {
 public:
  // How long a node that lost or gained pods is spared the reverse. It outlasts the lag of measured usage.
  static constexpr std::chrono::minutes kCoolDown{5};
  // A workload whose move went wrong is left alone this long, and twice as long each time that it happens again.
  static constexpr std::chrono::minutes kFirstBackOff{10};
  static constexpr std::chrono::hours kLongestBackOff{6};

  void Learn(const PassResult& pass, const NameSet& troubled, Instant now);
  RecentActivity Recall(Instant now);

 private:
  struct BackOff {
    Duration length{};
    Instant until;
  };

  std::map<std::string, Instant> drained_;
  std::map<std::string, Instant> filled_;
  std::map<std::string, BackOff> back_offs_;
  std::map<std::string, int64_t, std::less<>> hot_passes_;
};

}  // namespace stowage
