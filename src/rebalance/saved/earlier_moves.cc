#include "rebalance/saved/earlier_moves.h"

#include <algorithm>
#include <map>

#include "rebalance/policy/pod_traits.h"

namespace stowage {

EarlierMoves::EarlierMoves(const SavedPlan& saved, std::vector<Move> gone, Time now)
    : gone_(std::move(gone)), ready_before_(saved.ready_pods) {
  constexpr std::chrono::minutes kClockSkew(5);
  if (const std::optional<Time> made = ParseTime(saved.made); made && *made <= now) since_ = *made - kClockSkew;
  const bool is_older = std::ranges::all_of(saved.moves, [](const Move& move) { return move.workload.empty(); });
  for (const Move& move : gone_) {
    if (is_older) {
      unowned_.insert(move.pod);
    } else {
      workloads_.insert(move.workload);
    }
  }
}

// An older plan names no workloads. A controller names its pods after itself, cut to leave room for a suffix.
bool EarlierMoves::Concern(std::string_view ns, const OwnerReference& owner) const {
  constexpr size_t kLongestBase = 58;
  const std::string prefix = ObjectKey(ns, (owner.name + "-").substr(0, kLongestBase));
  const auto pod = unowned_.lower_bound(prefix);
  return workloads_.contains(OwnerKeyOf(ns, owner)) || (pod != unowned_.end() && pod->starts_with(prefix));
}

std::vector<std::string> EarlierMoves::UnreadyWorkloads(const Cluster& cluster) const {
  struct Tally {
    bool was_moved = false;
    bool has_unready = false;
    int32_t lacking = 0;
    int32_t ready = 0;
  };
  if (gone_.empty()) return {};
  std::map<std::string, Tally> tallies;
  const auto tally_of = [&](const std::string& ns, const OwnerReference& owner) -> Tally& {
    const auto [entry, is_new] = tallies.try_emplace(OwnerKeyOf(ns, owner));
    if (is_new) entry->second.was_moved = Concern(ns, owner);
    return entry->second;
  };
  for (const auto& [key, workload] : cluster.objects().All<Workload>()) {
    // A Deployment's pods are those of its ReplicaSets.
    if (workload.gives_replicas && workload.kind != "Deployment" && !workload.meta.terminating)
      tally_of(workload.meta.ns, {.kind = workload.kind, .name = workload.meta.name}).lacking = workload.replicas;
  }
  for (const PodId id : cluster.AllPods()) {
    const Pod& pod = cluster.pod(id);
    const OwnerReference* owner = MainOwnerOf(pod);
    if (!owner || pod.meta.terminating || pod.IsFinished()) continue;
    Tally& tally = tally_of(pod.meta.ns, *owner);
    --tally.lacking;
    tally.ready += pod.IsAvailable() ? 1 : 0;
    tally.has_unready = tally.has_unready || (!pod.IsAvailable() && pod.meta.created.value_or(since_) >= since_);
  }
  std::vector<std::string> unready;
  for (const auto& [name, tally] : tallies) {
    // What it lacked before the plan, or has been given to make since, is no move's doing.
    if (const int32_t* before = FindOrNull(ready_before_, name); before && tally.ready >= *before) continue;
    if (tally.was_moved && (tally.has_unready || tally.lacking > 0)) unready.push_back(name);
  }
  return unready;
}

std::optional<std::chrono::seconds> EarlierMoves::LongestGrace(const Cluster& cluster) const {
  std::optional<std::chrono::seconds> longest;
  for (const Move& move : gone_) {
    const std::optional<PodId> pod = cluster.FindPod(move.pod);
    if (!pod || cluster.pod(*pod).meta.uid != move.uid || !cluster.NodeOf(*pod)) continue;
    const std::chrono::seconds grace(std::min<int64_t>(cluster.pod(*pod).spec->grace_period_seconds, INT32_MAX));
    longest = std::max(longest.value_or(grace), grace);
  }
  return longest;
}

}  // namespace stowage
