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
    BackOff& back_off = back_offs_[workload];
    back_off.length = std::clamp<Duration>(2 * back_off.length, kFirstBackOff, kLongestBackOff);
    back_off.until = now + back_off.length;
  }
  const auto earlier = std::exchange(hot_passes_, {});
  for (const std::string& node : pass.plan.NodesIn(NodeClass::kOverutilized)) {
    const int64_t* passes = FindOrNull(earlier, node);
    hot_passes_[node] = (passes ? *passes : 0) + 1;
  }
}

RecentActivity RebalanceHistory::Recall(Instant now) {
  const auto has_cooled = [&](const auto& entry) { return now >= entry.second + kCoolDown; };
  std::erase_if(drained_, has_cooled);
  std::erase_if(filled_, has_cooled);
  std::erase_if(back_offs_, [&](const auto& entry) { return now >= entry.second.until + kLongestBackOff; });

  RecentActivity recent{.hot_passes = hot_passes_};
  for (const auto& [node, when] : drained_) recent.drained.insert(node);
  for (const auto& [node, when] : filled_) recent.filled.insert(node);
  for (const auto& [workload, back_off] : back_offs_) {
    if (now < back_off.until)
      recent.backed_off.emplace(workload, "its workload is left alone for now, after a move that went wrong");
  }
  return recent;
}

}  // namespace stowage
