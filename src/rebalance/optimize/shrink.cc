#include <algorithm>

#include "base/text.h"
#include "rebalance/optimize/pools.h"
#include "rebalance/optimize/queue.h"
#include "rebalance/optimize/shrink_searcher.h"

namespace stowage {
namespace {

// Searches once, in the first round.
class Shrink final : public Strategy {
 public:
  Shrink(ShrinkGoal& goal, MovePlanner& planner) : goal_(goal), planner_(planner) {}

  void FindCandidates() override {}

  void Propose() override {
    if (outcome_) return;
    // Pending pods that fit will soon be bound, and need their room too.
    Trial trial(goal_.pass().scheduler().cluster());
    PlaceQueue(goal_.pass().scheduler(), trial);
    trial.Commit();

    const PoolSurvey pools(goal_.cluster(), goal_.args().pool_label, goal_.args().prices);
    planner_.plan().EndWave();
    ShrinkOutcome outcome = ShrinkSearcher(goal_, planner_).Run();
    planner_.plan().EndWave();
    outcome.pools = pools.Changes(goal_.closed());
    outcome_ = std::make_shared<const ShrinkOutcome>(std::move(outcome));
    NoteUnpricedNodes();
    NotePendingPods();
  }

  void Report(Plan& plan) override {
    plan.shrink = outcome_;
    if (goal_.pass().steers() || !goal_.args().may_cordon) return;
    plan.cordons = NamesOfNodes(goal_.cluster(), goal_.closed());
  }

 private:
  void NotePendingPods() {
    const Cluster& cluster = goal_.cluster();
    const NodeTable& nodes = cluster.nodes();
    for (const PodId id : cluster.AllPods()) {
      const Pod& pod = cluster.pod(id);
      if (!cluster.IsPending(id) || pod.BelongsToNode()) continue;
      const NodeMask usable = nodes.Allowed(*pod.spec->node_constraints) - nodes.Barred(*pod.spec->tolerations);
      if (!usable.Intersects(goal_.closed())) continue;
      return planner_.plan().Note(fmt::format(
          "No room is kept for Pending pods that fit nowhere today, such as {}. Try `stowage make-room` first.",
          pod.meta.Key()));
    }
  }

  void NoteUnpricedNodes() {
    const NodeTable& nodes = goal_.cluster().nodes();
    NodeMask unpriced = nodes.all();
    for (const NodeId node : unpriced) unpriced.Set(node, !PriceOf(nodes[node], goal_.args().prices));
    if (unpriced.None()) return;
    const Node& first = nodes[*unpriced.begin()];
    if (!outcome_->is_priced && goal_.args().prices.empty() && !first.meta.annotations.Has(kHourlyCostAnnotation))
      return;
    planner_.plan().Note(fmt::format("No price is known for {}, such as {}{}, so each counts as 1 an hour.",
                                     Counted(unpriced.Count(), "node"), first.meta.name,
                                     InstanceTypeOf(first).empty() ? "" : fmt::format(" ({})", InstanceTypeOf(first))));
  }

  ShrinkGoal& goal_;
  MovePlanner& planner_;
  std::shared_ptr<const ShrinkOutcome> outcome_;
};

}  // namespace

std::unique_ptr<Strategy> ShrinkGoal::MakeStrategy(MovePlanner& planner) {
  return std::make_unique<Shrink>(*this, planner);
}

}  // namespace stowage
