#include "live/rebalancing/replacements.h"

#include <algorithm>

#include "rebalance/policy/pod_traits.h"

namespace stowage {

void Replacements::Expect(size_t result, const Move& move, MoveCheck::Verdict verdict, Instant now) {
  constexpr std::chrono::seconds kSlack(15);
  const Pod& evicted = cluster_.pod(*cluster_.FindPod(move.pod));
  const std::optional<NodeId> destination = verdict.node;
  PendingReplacement& expected = expected_.emplace_back(PendingReplacement{
      .result = result,
      .move = move,
      .possible = std::move(verdict.possible),
      .objects = std::move(verdict.replacement.objects),
      .must_be_ready = evicted.IsAvailable(),
      .gone_by = now + std::chrono::seconds(std::min<int64_t>(evicted.spec->grace_period_seconds, INT32_MAX)) + kSlack,
      .settled = move.workload.empty() || (!destination && !evicted.IsAvailable())});
  if (!destination) return;
  Pod stand_in = std::move(verdict.replacement.pod);
  stand_in.meta.uid.clear();
  expected.pending = cluster_.AddUnlistedPod(std::move(stand_in));
  unbound_.push_back(expected_.size() - 1);
  if (steers_) cluster_.Nominate(*expected.pending, destination);
}

void Replacements::Release(PendingReplacement& expected) {
  const std::optional<PodId> pod = std::exchange(expected.pending, std::nullopt);
  if (pod && expected.replacement.empty()) return cluster_.RemovePod(*pod);
  if (pod && steers_ && cluster_.NominationOf(*pod) == cluster_.nodes().Find(expected.move.to))
    cluster_.Nominate(*pod, std::nullopt);
}

void Replacements::Cancel() {
  Release(expected_.back());
  expected_.pop_back();
  std::erase(unbound_, expected_.size());
  boost::unordered::erase_if(index_of_, [&](const auto& entry) { return entry.second == expected_.size(); });
}

void Replacements::Clear() {
  for (PendingReplacement& expected : expected_) Release(expected);
  expected_.clear();
  unbound_.clear();
  index_of_.clear();
}

Replacements::PendingReplacement* Replacements::Adopt(PodId id) {
  const Pod& pod = cluster_.pod(id);
  const std::string workload = OwnerKeyOf(pod);
  const bool keeps_name = pod.meta.HasOwnerOfKind("StatefulSet");
  const std::string_view home = pod.meta.HasOwnerOfKind("DaemonSet") ? pod.HomeNode() : std::string_view();
  const auto expected = std::ranges::find_if(expected_, [&](const PendingReplacement& each) {
    return !each.settled && each.replacement.empty() && each.move.workload == workload &&
           (!keeps_name || each.move.pod == pod.meta.Key()) && (home.empty() || each.move.from == home);
  });
  if (expected == expected_.end()) return nullptr;
  const bool was_held = expected->pending.has_value();
  Release(*expected);
  expected->objects.clear();
  expected->replacement = pod.meta.Key();
  index_of_[id] = static_cast<size_t>(expected - expected_.begin());
  if (was_held && cluster_.IsPending(id)) {
    expected->pending = id;
    if (steers_) cluster_.Nominate(id, cluster_.nodes().Find(expected->move.to));
  }
  return &*expected;
}

const Replacements::PendingReplacement* Replacements::OnPodChange(PodId id, bool is_new) {
  if (expected_.empty()) return nullptr;
  const size_t* index = FindOrNull(index_of_, id);
  PendingReplacement* expected = index ? &expected_[*index] : is_new ? Adopt(id) : nullptr;
  const Pod& pod = cluster_.pod(id);
  if (!expected || pod.node_name.empty()) return nullptr;
  expected->pending.reset();
  expected->settled = !expected->must_be_ready || pod.status.ready || pod.status.phase == Phase::kSucceeded;
  if (!std::exchange(expected->landed, pod.node_name).empty()) return nullptr;
  const std::optional<NodeId> node = cluster_.nodes().Find(pod.node_name);
  const NodeMask& possible = expected->possible;
  expected->missed = possible.capacity() > 0 && !(node && Index(*node) < possible.capacity() && possible.Has(*node));
  return expected;
}

void Replacements::OnPodRemoval(PodId pod) {
  const auto entry = index_of_.find(pod);
  if (entry == index_of_.end()) return;
  PendingReplacement& expected = expected_[entry->second];
  expected.pending.reset();
  if (!expected.settled) expected.replacement.clear();  // Its controller will make another.
  index_of_.erase(entry);
}

void Replacements::ReleaseStaleHolds(Instant now) {
  constexpr std::chrono::seconds kTimeToReplace(30);
  for (const size_t index : unbound_) {
    if (now > expected_[index].gone_by + kTimeToReplace) Release(expected_[index]);
  }
  std::erase_if(unbound_, [&](size_t index) { return !expected_[index].pending; });
}

bool Replacements::AllSettled() const { return std::ranges::all_of(expected_, &PendingReplacement::settled); }

bool Replacements::AnyLingers(Instant now) const {
  return std::ranges::any_of(expected_, [&](const PendingReplacement& expected) {
    const std::optional<PodId> pod = now < expected.gone_by ? cluster_.FindPod(expected.move.pod) : std::nullopt;
    return pod && cluster_.pod(*pod).meta.uid == expected.move.uid && cluster_.NodeOf(*pod);
  });
}

void Replacements::PlaceExpected(Trial& trial) const {
  for (const size_t index : unbound_) {
    const PendingReplacement& expected = expected_[index];
    if (!expected.pending || cluster_.NodeOf(*expected.pending)) continue;
    const std::optional<NodeId> node = cluster_.nodes().Find(expected.move.to);
    if (!node || scheduler_.WhySkipped(cluster_.ClassOf(*expected.pending))) continue;
    AddReplacementObjects(trial, expected.objects);
    scheduler_.PlaceRegardless(trial, *expected.pending, *node);
  }
}

}  // namespace stowage
