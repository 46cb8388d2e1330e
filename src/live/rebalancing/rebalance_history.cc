#include "live/rebalancing/rebalance_history.h"

#include <algorithm>

namespace stowage {

void RebalanceHistory::Learn(const PassResult& pass, const NameSet& troubled, Instant now) {
  for (const MoveResult& result : pass.moves) {
    if (!result.WasEvicted() || result.move.to.empty()) continue;
    drained_[result.move.from] = now;
    filled_[result.landed.empty() ? result.move.to : result.landed] = now;
  }
  for (const std::string& workload : troubled) {
    Rest& rest = rests_[workload];
    rest.length = std::clamp<Duration>(2 * rest.length, kFirstRest, kLongestRest);
    rest.until = now + rest.length;
  }
  const auto earlier = std::exchange(hot_passes_, {});
  for (const std::string& node : pass.plan.NodesIn(NodeClass::kOverutilized)) {
    const int64_t* passes = FindOrNull(earlier, node);
    hot_passes_[node] = (passes ? *passes : 0) + 1;
  }
}

History RebalanceHistory::Recall(Instant now) {
  const auto has_cooled = [&](const auto& entry) { return now >= entry.second + kCoolDown; };
  std::erase_if(drained_, has_cooled);
  std::erase_if(filled_, has_cooled);
  std::erase_if(rests_, [&](const auto& entry) { return now >= entry.second.until + kLongestRest; });

  History history{.hot_passes = hot_passes_};
  for (const auto& [node, when] : drained_) history.drained.insert(node);
  for (const auto& [node, when] : filled_) history.filled.insert(node);
  for (const auto& [workload, rest] : rests_) {
    if (now < rest.until)
      history.resting.emplace(workload, "its workload is left alone for now, after a move that went wrong");
  }
  return history;
}

}  // namespace stowage
