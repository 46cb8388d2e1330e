#include "live/scheduling/gangs/bind_barrier.h"

#include <algorithm>
#include <iterator>

namespace stowage {

void BindBarrier::Add(const Gang& gang, std::span<const PodId> pods) {
  Waiting& waiting = by_gang_[gang.Key()];
  waiting.pods.insert(waiting.pods.end(), pods.begin(), pods.end());
  waiting.in_place = gang.CountInPlace(cluster_);
}

bool BindBarrier::HasFallenShort(const Waiting& waiting) const {
  const std::optional<Gang> gang = GangOf(cluster_, waiting.pods[0]);
  return gang && (gang->unusable || (gang->CountInPlace(cluster_) < waiting.in_place && !gang->HasMinimum(cluster_)));
}

std::vector<PodId> BindBarrier::Advance() {
  std::vector<PodId> unplaced;
  for (auto entry = by_gang_.begin(); entry != by_gang_.end();) {
    std::vector<PodId>& pods = entry->second.pods;
    std::erase_if(pods, [&](PodId pod) { return !binder_.Holds(pod); });
    bool is_over = true;
    if (!pods.empty() && HasFallenShort(entry->second)) {
      for (const PodId pod : pods) binder_.Cancel(pod);
      unplaced.insert(unplaced.end(), pods.begin(), pods.end());
    } else if (std::ranges::none_of(pods, [&](PodId pod) { return binder_.IsInPreBind(pod); })) {
      for (const PodId pod : pods) binder_.Release(pod);
    } else {
      is_over = false;
    }
    entry = is_over ? by_gang_.erase(entry) : std::next(entry);
  }
  return unplaced;
}

}  // namespace stowage
