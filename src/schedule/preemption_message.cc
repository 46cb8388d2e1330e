#include "schedule/preemption_message.h"

#include <algorithm>

namespace stowage {
namespace {

constexpr std::string_view kNoVictims = "No preemption victims found for incoming pod";

// Says, node by node, what would still be in a pod's way if all pods of lower priority went.
class HopelessNodes {
 public:
  HopelessNodes(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis)
      : scheduler_(scheduler),
        cluster_(scheduler.cluster()),
        id_(pod),
        pod_(cluster_.ClassOf(pod)),
        framework_(*scheduler.ProfileOf(pod).framework),
        diagnosis_(diagnosis),
        needs_(framework_.CountedResources(pod_)),
        unexplained_(cluster_.nodes().all()),
        reasons_(unexplained_, "", found_) {}

  std::string Message() {
    const NodeMask worth_trying = NodesWorthTrying();
    reasons_.Restrict(worth_trying, {"Preemption is not helpful for scheduling"});
    if (cluster_.HoldsPriorityBelow(pod_.priority)) {
      for (const NodeId node : worth_trying) Explain(node);
    }
    reasons_.RejectAll({kNoVictims});
    return Diagnosis{.node_count = diagnosis_.node_count, .feasible = unexplained_, .rejections = found_}.Message();
  }

 private:
  NodeMask NodesWorthTrying() const {
    NodeMask nodes = cluster_.nodes().None();
    for (const Rejection& first : diagnosis_.FirstRejections()) {
      if (!first.PodRemovalMayResolve() || first.BarsPreemption()) continue;
      const bool minds_size =
          first.resolvable_by == ResolvableBy::kFreeResources && cluster_.features().preemption_skips_small_nodes;
      for (const NodeId node : first.nodes) {
        if (!minds_size || !IsTooSmall(node)) nodes.Add(node);
      }
    }
    return nodes;
  }

  bool IsTooSmall(NodeId node) const {
    return std::ranges::any_of(needs_, [&](const PodResources::Amount& need) {
      return need.resource != ResourceId::kPods &&
             need.requested > cluster_.resources()[need.resource].Allocatable(node);
    });
  }

  void Explain(NodeId node) {
    victims_.clear();
    std::ranges::copy_if(cluster_.PodsOn(node), std::back_inserter(victims_),
                         [&](PodId other) { return cluster_.ClassOf(other).priority < pod_.priority; });
    if (victims_.empty()) return;
    const auto other = std::ranges::find_if(diagnosis_.rejections, [&](const Rejection& each) {
      return each.resolvable_by != ResolvableBy::kFreeResources && each.nodes.Has(node);
    });
    const bool is_only_short = other == diagnosis_.rejections.end();
    if (is_only_short && ExplainBySums(node)) return;
    if (trials_left_ > 0) {
      --trials_left_;
      ExplainByTrial(node);
    } else if (!is_only_short && !ExplainBySums(node)) {
      reasons_.Reject(node, {other->reason});
    }
    if (scheduler_.options().strict_budgets) reasons_.Reject(node, {"Preemption would break a disruption budget"});
  }

  bool ExplainBySums(NodeId node) {
    for (const PodResources::Amount& need : needs_) {
      const ResourceColumn& column = cluster_.resources()[need.resource];
      __int128_t room = column.Free(node);
      for (const PodId victim : victims_) room += cluster_.ClassOf(victim).resources.Of(need.resource).requested;
      if (room < need.requested) reasons_.RejectWithExtraReason(cluster_.nodes().Only(node), {column.shortage()});
    }
    return !unexplained_.Has(node);
  }

  void ExplainByTrial(NodeId node) {
    const NodeMask only = cluster_.nodes().Only(node);
    Trial trial(cluster_);
    for (const PodId victim : victims_) trial.Unplace(victim);
    scheduler_.PlaceNominees(trial, id_, only);
    for (const Rejection& first : framework_.Diagnose(pod_, only).FirstRejections())
      reasons_.RejectWithExtraReason(only, {first.reason});
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  PodId id_;
  const PodClass& pod_;
  Framework& framework_;
  const Diagnosis& diagnosis_;
  const std::vector<PodResources::Amount> needs_;
  std::vector<Rejection> found_;
  NodeMask unexplained_;
  FeasibleNodes reasons_;
  std::vector<PodId> victims_;
  // A message is not worth a trial on every node of a large cluster. The rest keep the reason that they have now.
  int trials_left_ = 100;
};

}  // namespace

std::string PreemptionMessage(Scheduler& scheduler, PodId pod, const Decision& decision, const Diagnosis& diagnosis) {
  const Cluster& cluster = scheduler.cluster();
  if (diagnosis.node_count == 0 || diagnosis.is_error ||
      scheduler.ProfileOf(pod).framework->plugins().post_filters.empty())
    return {};
  if (decision.kind == Decision::Kind::kPreempts) {
    if (!cluster.features().reports_successful_preemption) return {};
    return fmt::format("preemption: found a potential placement for pod on node {}, preempting {} victims",
                       cluster.nodes().NameOf(decision.node), decision.victims.size());
  }
  if (cluster.ClassOf(pod).spec->never_preempts) return "preemption: not eligible due to preemptionPolicy=Never.";
  if (decision.kind == Decision::Kind::kAwaitsVictims)
    return "preemption: not eligible due to a terminating pod on the nominated node.";
  return "preemption: " + HopelessNodes(scheduler, pod, diagnosis).Message();
}

}  // namespace stowage
