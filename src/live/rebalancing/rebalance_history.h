#pragma once

#include <map>
#include <string>

#include "base/clock.h"
#include "rebalance/pass_result.h"
#include "rebalance/planner.h"

namespace stowage {

// What one pass of the rebalancer leaves for the next. Losing it costs caution, and nothing else.
class RebalanceHistory {
 public:
  // How long a node that lost or gained pods is spared the reverse. It outlasts the lag of measured usage.
  static constexpr std::chrono::minutes kCoolDown{5};
  // A workload whose move went wrong rests this long, and twice as long each time that it happens again.
  static constexpr std::chrono::minutes kFirstRest{10};
  static constexpr std::chrono::hours kLongestRest{6};

  void Learn(const PassResult& pass, const NameSet& troubled, Instant now);
  History Recall(Instant now);

 private:
  struct Rest {
    Duration length{};
    Instant until;
  };

  std::map<std::string, Instant> drained_;
  std::map<std::string, Instant> filled_;
  std::map<std::string, Rest> rests_;
  std::map<std::string, int64_t, std::less<>> hot_passes_;
};

}  // namespace stowage
