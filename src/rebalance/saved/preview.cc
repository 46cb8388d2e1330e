#include "rebalance/saved/preview.h"

#include <memory>
#include <utility>

#include "base/text.h"
#include "rebalance/move_check.h"
#include "rebalance/optimize/compact_model.h"
#include "rebalance/plan/disruption_limits.h"
#include "rebalance/planner.h"
#include "rebalance/saved/pending_pods.h"

namespace stowage {
namespace {

// Returns the nodes as they were.
std::vector<Node> CordonInModel(Trial& trial, const std::vector<std::string>& names) {
  const NodeTable& nodes = trial.cluster().nodes();
  std::vector<Node> before;
  for (const std::string& name : names) {
    const std::optional<NodeId> id = nodes.Find(name);
    if (!id || nodes[*id].cordoned) continue;
    Node node = before.emplace_back(nodes[*id]);
    node.cordoned = true;
    node.taints.push_back(CordonTaint());
    trial.SetNode(std::move(node));
  }
  return before;
}

// A saved plan does not say, and the workload may have been scaled since.
void MarkOnlyReplicas(const Pass& pass, std::vector<Move>& moves) {
  DisruptionLimits limits(pass, DisruptionLimits::Scope::kWaves);
  for (Move& move : moves) move.only_replica = limits.IsOnlyReplica(*pass.FindPod(move));
}

// Judges the move as its turn would, and makes it in the model if it stands.
Result<MoveResult> PreviewMove(Move move, MoveCheck& check, Scheduler& scheduler, Trial& trial) {
  const Cluster& cluster = scheduler.cluster();
  STOWAGE_ASSIGN(MoveCheck::Verdict verdict, check.Check(move));
  check.CountUpcoming(move, -1);
  if (!verdict.refusal.empty())
    return MoveResult{.move = std::move(move), .outcome = MoveResult::Outcome::kSkipped, .reason = verdict.refusal};
  move.awaits_node = verdict.awaits_node;
  move.to = verdict.node ? cluster.nodes().NameOf(*verdict.node) : std::string();
  move.other_landings = verdict.node ? verdict.possible.Count() - 1 : 0;
  const PodId pod = *cluster.FindPod(move.pod);
  check.OnEviction(move);
  if (cluster.NodeOf(pod)) trial.Unplace(pod);
  if (verdict.node) scheduler.PlaceRegardless(trial, AddReplacement(trial, verdict.replacement), *verdict.node);
  return MoveResult{std::move(move)};
}

std::vector<AppliedPlan::Node> PreviewNodes(const SavedPlan& saved, const ResumedPlan& resumed, Scheduler& scheduler) {
  const Cluster& cluster = scheduler.cluster();
  std::vector<AppliedPlan::Node> nodes;
  NodeMask emptied = cluster.nodes().None();
  for (const SavedPlan::FreedNode& each : saved.freed) {
    const std::optional<NodeId> node = cluster.nodes().Find(each.name);
    if (!node) continue;
    std::string& held_by = nodes.emplace_back(AppliedPlan::Node{each.name}).held_by;
    for (const PodId pod : cluster.PodsOn(*node)) {
      if (KeepsNodeInUse(cluster.pod(pod))) held_by = cluster.pod(pod).meta.Key() + " would still be there";
    }
    if (const std::string* why = FindOrNull(resumed.held, each.name)) held_by = *why;
    emptied.Set(*node, held_by.empty());
  }
  const std::map<std::string, std::string> needed = NodesThatPendingPodsNeed(saved, scheduler, emptied);
  for (auto& [name, held_by] : nodes) {
    if (const std::string* why = FindOrNull(needed, name)) held_by = *why;
  }
  return nodes;
}

}  // namespace

Result<AppliedPlan> PreviewPlan(const SavedPlan& saved, Scheduler& scheduler, const Policy& policy,
                                const PlanOptions& options) {
  STOWAGE_ASSIGN(ResumedPlan resumed, ResumePlan(saved, scheduler, policy, options.now));
  MarkOnlyReplicas(Pass(scheduler, policy, options), resumed.plan.moves);
  Trial trial(scheduler.cluster());
  std::vector<Node> uncordoned = CordonInModel(trial, resumed.plan.cordons);
  STOWAGE_ASSIGN(std::vector<UtilizationBounds> bounds, CurrentBounds(scheduler, policy, options));
  const auto shared = std::make_shared<const std::vector<UtilizationBounds>>(std::move(bounds));

  AppliedPlan preview{.pass = {.moves = std::move(resumed.skipped)}};
  MoveCheck check(scheduler, policy, options);
  for (const Move& move : resumed.plan.moves) check.CountUpcoming(move, 1);
  for (Move& move : resumed.plan.moves) {
    move.conditions.bounds = shared;
    STOWAGE_ASSIGN(preview.pass.moves.emplace_back(), PreviewMove(move, check, scheduler, trial));
  }
  for (Node& node : uncordoned) trial.SetNode(std::move(node));
  preview.nodes = PreviewNodes(saved, resumed, scheduler);
  preview.without_room = PodsLeftWithoutRoom(saved, scheduler);
  return preview;
}

}  // namespace stowage
