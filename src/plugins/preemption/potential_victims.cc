#include "plugins/preemption/potential_victims.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace stowage {
namespace {

PotentialVictims::LowestPrioritySummary SummaryOf(std::span<const PotentialVictims::Victim> victims) {
  if (victims.empty()) return {};
  PotentialVictims::LowestPrioritySummary lowest{.priority = victims[0].priority};
  for (const PotentialVictims::Victim& victim : victims) {
    if (victim.priority > lowest.priority) break;
    if (lowest.pods < lowest.latest_starts.size()) lowest.latest_starts.at(lowest.pods) = victim.started;
    ++lowest.pods;
    lowest.largest.Include(victim);
  }
  return lowest;
}

}  // namespace

bool BudgetCounter::Overdraws(PodId pod) {
  bool overdraws = false;
  const DisruptionBudgets& budgets = cluster_.budgets();
  if (budgets.empty()) return false;
  for (const BudgetId budget : budgets.Covering(cluster_.ClassOf(pod))) {
    if (budgets.HasCounted(budget, cluster_.pod(pod).meta.name)) continue;
    if (++spent_[budget] > budgets.Allowed(budget)) overdraws = true;
  }
  return overdraws;
}

void PotentialVictimsCache::NoteBudgetChanges() {
  generations_.resize(cluster_.nodes().capacity());
  tightened_.Grow(cluster_.nodes().capacity());
  for (size_t i = 0; i < watches_.size(); ++i) {
    Watch& watch = watches_[IdAt<BudgetId>(i)];
    const int32_t allowed = std::max(0, cluster_.budgets().Allowed(IdAt<BudgetId>(i)));
    const int32_t before = std::exchange(watch.allowed, allowed);
    if (allowed < before) {
      for (const NodeId node : watch.nodes) tightened_.Add(node);
    } else if (allowed > before) {
      for (const NodeId node : watch.nodes) ++generations_[node];
      watch.nodes = {};
    }
  }
}

const PotentialVictims& PotentialVictimsCache::Of(NodeId node, int32_t preemptor_priority) {
  if (tightened_.Has(node)) ++generations_[node];
  return BoundOf(node, preemptor_priority);
}

const PotentialVictims& PotentialVictimsCache::BoundOf(NodeId node, int32_t preemptor_priority) {
  while (true) {
    const PotentialVictims& potential = cache_.Get(node, cluster_.budgets().epoch() + generations_[node],
                                                   [&] { return Build(node, preemptor_priority); });
    if (potential.highest_included < preemptor_priority && preemptor_priority <= potential.lowest_excluded)
      return potential;
    ++generations_[node];
  }
}

PotentialVictims PotentialVictimsCache::Build(NodeId node, int32_t preemptor_priority) {
  tightened_.Remove(node);
  PotentialVictims potential;
  std::vector<PotentialVictims::Victim>& victims = potential.victims;
  victims.reserve(cluster_.PodsOn(node).size());
  for (const PodId id : cluster_.PodsOn(node)) {
    const PodClass& pod = cluster_.ClassOf(id);
    if (pod.priority >= preemptor_priority) {
      potential.lowest_excluded = std::min<int64_t>(potential.lowest_excluded, pod.priority);
      continue;
    }
    potential.highest_included = std::max<int64_t>(potential.highest_included, pod.priority);
    victims.push_back({id, pod.priority, cluster_.pod(id).status.started.value_or(Time::max()),
                       pod.resources.Of(ResourceId::kCpu).requested, pod.resources.Of(ResourceId::kMemory).requested});
  }
  std::ranges::sort(victims, [](const PotentialVictims::Victim& a, const PotentialVictims::Victim& b) {
    return std::tie(a.priority, b.started, b.pod) < std::tie(b.priority, a.started, a.pod);
  });

  // As upstream does, a budget's allowance goes to its most important pods first.
  BudgetCounter counter(cluster_);
  FlatSet<PodId> protected_pods;
  for (const PotentialVictims::Victim& victim : std::views::reverse(victims)) {
    potential.largest.Include(victim);
    if (counter.Overdraws(victim.pod)) protected_pods.insert(victim.pod);
  }
  if (!protected_pods.empty()) {
    std::ranges::stable_partition(
        victims, [&](const PotentialVictims::Victim& victim) { return !protected_pods.contains(victim.pod); });
  }
  potential.unprotected = victims.size() - protected_pods.size();
  potential.lowest = SummaryOf(std::span(victims).first(potential.unprotected));
  PreemptionCost cost;
  for (size_t i = 0; i < std::min(victims.size(), potential.least_costs.size()); ++i) {
    cost.Add(victims[i], i >= potential.unprotected);
    potential.least_costs.at(i) = cost;
  }

  for (const auto& [budget, disruptions] : counter.spent()) {
    if (Index(budget) >= watches_.size()) watches_.resize(Index(budget) + 1);
    watches_[budget].allowed = std::max(0, cluster_.budgets().Allowed(budget));
    watches_[budget].nodes.Grow(cluster_.nodes().capacity());
    watches_[budget].nodes.Add(node);
  }
  return potential;
}

}  // namespace stowage
