#include "plugins/victim_ladder.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace stowage {
namespace {

VictimLadder::Bottom BottomOf(std::span<const VictimLadder::Rung> rungs) {
  if (rungs.empty()) return {};
  VictimLadder::Bottom bottom{.priority = rungs[0].priority};
  for (const VictimLadder::Rung& rung : rungs) {
    if (rung.priority > bottom.priority) break;
    if (bottom.pods < bottom.latest_starts.size()) bottom.latest_starts.at(bottom.pods) = rung.started;
    ++bottom.pods;
    bottom.largest_cpu = std::max(bottom.largest_cpu, rung.cpu);
    bottom.largest_memory = std::max(bottom.largest_memory, rung.memory);
  }
  return bottom;
}

}  // namespace

bool BudgetTally::Overdraws(PodId pod) {
  bool overdraws = false;
  const Budgets& budgets = cluster_.budgets();
  if (budgets.empty()) return false;
  for (const BudgetId budget : budgets.Covering(cluster_.ClassOf(pod))) {
    if (Contains(budgets[budget].disrupted_pods, cluster_.pod(pod).meta.name)) continue;
    if (++spent_[budget] > budgets.Allowed(budget)) overdraws = true;
  }
  return overdraws;
}

void VictimLadders::NoteBudgetChanges() {
  generations_.resize(cluster_.nodes().capacity());
  tightened_.Grow(cluster_.nodes().capacity());
  for (size_t i = 0; i < watches_.size(); ++i) {
    Watch& watch = watches_[IdAt<BudgetId>(i)];
    const int32_t allowed = cluster_.budgets().Allowed(IdAt<BudgetId>(i));
    const int32_t before = std::exchange(watch.allowed, allowed);
    if (allowed < before) {
      for (const NodeId node : watch.nodes) tightened_.Add(node);
    } else if (allowed > before) {
      for (const NodeId node : watch.nodes) ++generations_[node];
      watch.nodes = {};
    }
  }
}

const VictimLadder& VictimLadders::Of(NodeId node, int32_t preemptor_priority) {
  if (tightened_.Has(node)) ++generations_[node];
  return Held(node, preemptor_priority);
}

const VictimLadder& VictimLadders::Held(NodeId node, int32_t preemptor_priority) {
  while (true) {
    const VictimLadder& ladder = ladders_.Get(node, cluster_.budgets().epoch() + generations_[node],
                                              [&] { return Build(node, preemptor_priority); });
    if (ladder.highest_included < preemptor_priority && preemptor_priority <= ladder.lowest_excluded) return ladder;
    ++generations_[node];
  }
}

VictimLadder VictimLadders::Build(NodeId node, int32_t preemptor_priority) {
  tightened_.Remove(node);
  VictimLadder ladder;
  std::vector<VictimLadder::Rung>& rungs = ladder.rungs;
  rungs.reserve(cluster_.PodsOn(node).size());
  for (const PodId id : cluster_.PodsOn(node)) {
    const PodClass& pod = cluster_.ClassOf(id);
    if (pod.priority >= preemptor_priority) {
      ladder.lowest_excluded = std::min<int64_t>(ladder.lowest_excluded, pod.priority);
      continue;
    }
    ladder.highest_included = std::max<int64_t>(ladder.highest_included, pod.priority);
    rungs.push_back({id, pod.priority, cluster_.pod(id).status.started.value_or(Time::max()),
                     pod.demand.Of(ResourceId::kCpu).requested, pod.demand.Of(ResourceId::kMemory).requested});
  }
  std::ranges::sort(rungs, [](const VictimLadder::Rung& a, const VictimLadder::Rung& b) {
    return std::tie(a.priority, b.started, b.pod) < std::tie(b.priority, a.started, a.pod);
  });

  // As upstream does, a budget's allowance goes to its most important pods first.
  BudgetTally tally(cluster_);
  FlatSet<PodId> protected_pods;
  for (const VictimLadder::Rung& rung : std::views::reverse(rungs)) {
    if (tally.Overdraws(rung.pod)) protected_pods.insert(rung.pod);
  }
  if (!protected_pods.empty()) {
    std::ranges::stable_partition(rungs,
                                  [&](const VictimLadder::Rung& rung) { return !protected_pods.contains(rung.pod); });
  }
  ladder.unprotected = rungs.size() - protected_pods.size();
  ladder.bottom = BottomOf(std::span(rungs).first(ladder.unprotected));

  for (const auto& [budget, disruptions] : tally.spent()) {
    if (Index(budget) >= watches_.size()) watches_.resize(Index(budget) + 1);
    watches_[budget].allowed = cluster_.budgets().Allowed(budget);
    watches_[budget].nodes.Grow(cluster_.nodes().capacity());
    watches_[budget].nodes.Add(node);
  }
  return ladder;
}

}  // namespace stowage
