#include "schedule/gangs/victim_search.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace stowage {

VictimSearch::VictimSearch(Placer& placer, std::vector<VictimUnit> units)
    : placer_(placer),
      cluster_(placer.scheduler().cluster()),
      demand_(placer.demand()),
      units_(std::move(units)),
      members_(demand_.pods.begin(), demand_.pods.end()) {
  constexpr size_t kMostRepacked = 64;  // Beyond it, packing them all again for each victim costs too much.
  for (const Demand::Part& part : demand_.parts) {
    const bool is_intricate = part.shapes.size() > 1 || !demand_.is_local || demand_.parts.size() > 1;
    may_start_over_ |= !part.required_topology.empty() || !demand_.gang_topology.empty() ||
                       (is_intricate && demand_.pods.size() <= kMostRepacked);
  }
}

std::optional<std::vector<std::vector<PodId>>> VictimSearch::Run(Trial& trial, bool is_preemption) {
  const auto holds = is_preemption ? HoldAgainstPreemption() : std::vector<std::shared_ptr<void>>();
  Trial attempt(trial.cluster());
  const std::optional<size_t> taken_off = TakeOffUntilPlaced(attempt);
  if (!taken_off) return std::nullopt;
  units_.resize(*taken_off);
  for (size_t i = units_.size(); i-- > 0;) Reprieve(units_[i]);

  // A search that was cut short may have given up a pod on whose node no member ended up.
  std::vector<std::vector<PodId>> victims;
  for (size_t i = units_.size(); i-- > 0;) {
    std::vector<PodId> absent = Absent(units_[i]);
    if (!absent.empty() && !PutBack(absent, false)) victims.push_back(std::move(absent));
  }
  std::ranges::reverse(victims);
  attempt.Commit();
  return victims;
}

std::vector<std::shared_ptr<void>> VictimSearch::HoldAgainstPreemption() const {
  std::vector<PodId> victims;
  for (const VictimUnit& unit : units_) victims.insert(victims.end(), unit.pods.begin(), unit.pods.end());
  std::vector<std::shared_ptr<void>> holds;
  FlatSet<const FilterPlugin*> holding;
  for (const PodId member : demand_.pods) {
    for (const auto& filter : placer_.scheduler().ProfileOf(member).framework->plugins().filters) {
      if (holding.contains(filter.plugin)) continue;
      std::shared_ptr<void> hold = filter.plugin->HoldAgainstPreemption(cluster_.ClassOf(member), victims);
      if (!hold) continue;
      holding.insert(filter.plugin);
      holds.push_back(std::move(hold));
    }
  }
  return holds;
}

// Twice as many each time, so that the usual case touches few pods, and the worst needs few searches.
std::optional<size_t> VictimSearch::TakeOffUntilPlaced(Trial& trial) {
  const auto leaving = static_cast<size_t>(std::ranges::count(units_, true, &VictimUnit::is_leaving));
  for (size_t taken = 0; taken < units_.size();) {
    const size_t until = std::min(units_.size(), std::max(leaving, 2 * taken + 1));
    for (; taken < until; ++taken) {
      for (const PodId pod : units_[taken].pods) {
        seats_[pod] = {*cluster_.NodeOf(pod), cluster_.AllocationOf(pod)};
        trial.Unplace(pod);
      }
    }
    if (placer_.PlaceMinimum(trial)) return taken;
  }
  return std::nullopt;
}

void VictimSearch::Reprieve(const VictimUnit& unit) {
  if (PutBack(unit.pods, true) || unit.pods.size() == 1 || unit.disruption == Disruption::kAll) return;
  const bool keeps_minimum = unit.disruption == Disruption::kKeepsMinimum;
  Trial attempt(cluster_);
  for (const PodId& pod : unit.pods) PutBack({&pod, 1}, true);
  if (!keeps_minimum || unit.gang->HasMinimum(cluster_)) attempt.Commit();
}

bool VictimSearch::PutBack(std::span<const PodId> pods, bool may_move_members) {
  const FlatMap<PodId, NodeId> affected = MembersAffectedBy(pods);
  Trial attempt(cluster_);
  for (const auto& [member, node] : affected) attempt.Unplace(member);
  for (const PodId pod : pods) attempt.Place(pod, seats_.at(pod).node, seats_.at(pod).allocation);
  placer_.PlaceAt(attempt, affected);
  bool is_met = affected.empty() || placer_.HasMinimum() || (may_move_members && placer_.PlaceMinimum(attempt));
  if (!is_met && may_move_members && may_start_over_) {
    for (const PodId member : demand_.pods) {
      if (cluster_.NodeOf(member)) attempt.Unplace(member);
    }
    is_met = placer_.PlaceMinimum(attempt);
  }
  if (is_met) attempt.Commit();
  return is_met;
}

FlatMap<PodId, NodeId> VictimSearch::MembersAffectedBy(std::span<const PodId> pods) const {
  const auto repels = [&](PodId pod) {
    return std::ranges::count(cluster_.ClassOf(pod).spec->affinity, AffinityTerm::Kind::kRequiredAnti,
                              &AffinityTerm::kind) > 0;
  };
  FlatMap<PodId, NodeId> affected;
  if (!demand_.is_local || std::ranges::any_of(pods, repels)) {
    for (const PodId member : demand_.pods) {
      if (const std::optional<NodeId> node = cluster_.NodeOf(member)) affected.emplace(member, *node);
    }
    return affected;
  }
  for (const PodId pod : pods) {
    const NodeId node = seats_.at(pod).node;
    for (const PodId other : cluster_.PodsOn(node)) {
      if (members_.contains(other)) affected.emplace(other, node);
    }
  }
  return affected;
}

std::vector<PodId> VictimSearch::Absent(const VictimUnit& unit) const {
  std::vector<PodId> absent;
  std::ranges::copy_if(unit.pods, std::back_inserter(absent), [&](PodId pod) { return !cluster_.NodeOf(pod); });
  return absent;
}

}  // namespace stowage
