#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/strategies/table.h"
#include "rebalance/strategies/utilization.h"

namespace stowage {
namespace {

struct ConsolidationArgs {
  UtilizationArgs utilization;
  bool only_named_resources = false;  // Pods that request none of them may stay.
};

// HighNodeUtilization: empties underutilized nodes, each wholly or not at all, starting with the least used.
// Where the other nodes have no room, the most used of the underutilized ones stay and take the pods.
class Consolidation final : public Utilization {
 public:
  Consolidation(const Mandate& mandate, const ConsolidationArgs& args)
      : Utilization(mandate, args.utilization), args_(args), empty_before_(cluster().nodes().None()) {
    for (const NodeId node : gauge().nodes()) {
      if (TenantsOf(node).empty()) empty_before_.Add(node);
    }
    empty_ = empty_before_;
  }

  void Look() override {
    queue_.clear();
    if (draft().verifies()) band().Classify();
    if (!HasEnoughUnderutilized()) return;
    if (!draft().verifies()) return EvictAsUpstream();
    const History& history = draft().options().history;
    open_ = (band().under() & draft().sources()) - empty_ - draft().filled() - draft().NodesNamed(history.filled);
    queue_ = band().BySize(open_);
    // A node that has begun to lose its pods is finished first.
    std::ranges::stable_partition(queue_, [&](NodeId node) { return draft().drained().Has(node); });
    keepers_.assign(queue_.rbegin(), queue_.rend());
    std::erase_if(queue_, [&](NodeId node) { return !CanLeave(node); });
  }

  void Propose() override {
    std::vector<NodeId> waiting;
    for (const NodeId node : queue_) {
      if (draft().filled().Has(node)) continue;
      const std::vector<PodId> pods = LargestFirst(node);
      if (std::ranges::any_of(pods, [&](PodId pod) { return draft().Postpones(pod); })) {
        waiting.push_back(node);
        continue;
      }
      if (Empty(node, pods)) empty_.Add(node);
      open_.Remove(node);
    }
    queue_ = std::move(waiting);
  }

  void Guard(PodId /*pod*/, FeasibleNodes& feasible) override {
    feasible.Reject(empty_ - empty_before_, {"this plan empties"});
  }

  void Report(Plan& plan) override {
    UtilizationReport report = band().ToSurvey(mandate());
    for (UtilizationReport::Row& row : report.nodes) {
      const NodeId node = *cluster().nodes().Find(row.node);
      if (row.before.node_class != NodeClass::kUnderutilized) continue;
      if (empty_before_.Has(node)) row.before.node_class = NodeClass::kEmpty;
      if (TenantsOf(node).empty()) {
        row.after.node_class = NodeClass::kEmpty;
      } else if (draft().filled().Has(node)) {
        row.blocker = "it takes the pods of other nodes";
      } else if (const std::string* blocker = FindOrNull(blockers_, node)) {
        row.blocker = *blocker;
      }
    }
    plan.utilization.push_back(std::move(report));
    if (spreading_profile_.empty()) return;
    plan.notes.push_back(fmt::format(
        "The profile {} spreads pods, so replacements go back to the nodes being emptied. Give NodeResourcesFit the "
        "MostAllocated strategy (try --preset packing), or let `stowage run --policy` steer them (try --steer).",
        spreading_profile_));
  }

 private:
  void EvictAsUpstream() {
    const NodeMask destinations = gauge().nodes() - band().under() - cluster().nodes().cordoned();
    if (destinations.None()) return NoteIdle("every schedulable node is underutilized");
    EvictIntoPool(band().BySize(band().under()), destinations);
  }

  std::string ReasonFor(NodeId /*node*/) const override { return "its node is being emptied"; }

  bool MayStay(const Pod& pod) const {
    if (!args_.only_named_resources) return false;
    const ResourceList requests = PodRequests(*pod.spec);
    return std::ranges::none_of(args_.utilization.thresholds.resources,
                                [&](const std::string& name) { return requests.Has(name); });
  }

  std::optional<std::string> Exempts(PodId pod) const override {
    if (MayStay(cluster().pod(pod)))
      return "it requests none of the resources in thresholds (OnlyThresholdingResources)";
    return Utilization::Exempts(pod);
  }

  // The pods that keep a node from being empty.
  std::vector<PodId> TenantsOf(NodeId node) const {
    std::vector<PodId> tenants;
    std::ranges::copy_if(cluster().PodsOn(node), std::back_inserter(tenants), [&](PodId id) {
      const Pod& pod = cluster().pod(id);
      return !pod.meta.terminating && !pod.BelongsToNode() && !MayStay(pod) && !draft().WasEvicted(id);
    });
    return tenants;
  }

  // Large pods are the hardest to place. An order in the policy, and the pod in focus, come before that.
  std::vector<PodId> LargestFirst(NodeId node) const {
    std::vector<std::pair<double, PodId>> sized;
    for (const PodId pod : TenantsOf(node)) {
      const Amounts share = *gauge().ShareOf(pod);
      double size = 0;
      for (size_t i = 0; i < share.size(); ++i) size += gauge().Percent(node, i, share[i]);
      sized.emplace_back(size, pod);
    }
    std::ranges::sort(sized, [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first > b.first : NameComesFirst(cluster().pod(a.second), cluster().pod(b.second));
    });
    std::vector<PodId> pods;
    pods.reserve(sized.size());
    for (const auto& [size, pod] : sized) pods.push_back(pod);
    if (const std::optional<EvictionOrder>& order = mandate().profile.order) {
      std::ranges::transform(PodRanker(cluster(), draft().usage(), *order).Rank(pods), pods.begin(), &RankedPod::pod);
    }
    if (const Focus* focus = draft().focus())
      std::ranges::stable_partition(pods, [&](PodId pod) { return pod == focus->pod; });
    return pods;
  }

  // Records that `blocker`, whose own reason the draft has, keeps all the node's pods where they are.
  void Block(NodeId node, PodId blocker) {
    const std::string key = cluster().pod(blocker).meta.Key();
    const std::string why = *draft().WhyKept(blocker);
    blockers_[node] = fmt::format("{} cannot move: {}", key, why);
    for (const PodId pod : TenantsOf(node)) {
      if (pod != blocker)
        draft().Keep(mandate(), pod, fmt::format("its node cannot be emptied, since {} must stay", key));
    }
    open_.Remove(node);
  }

  bool CanLeave(NodeId node) {
    for (const PodId pod : LargestFirst(node)) {
      std::optional<std::string> refusal = Exempts(pod);
      if (!refusal && cluster().pod(pod).node_name.empty()) refusal = "it is only just being bound";
      if (!refusal) refusal = draft().WhyImmovable(mandate(), pod);
      if (!refusal) continue;
      draft().Keep(mandate(), pod, std::move(*refusal));
      Block(node, pod);
      return false;
    }
    return true;
  }

  bool Empty(NodeId node, const std::vector<PodId>& pods) {
    const std::optional<PodId> blocker = TryToMove(node, pods);
    if (!blocker) return true;
    Block(node, *blocker);
    const std::string& name = cluster().pod(*blocker).spec->scheduler_name;
    const Profile* profile = draft().scheduler().profiles().Find(name);

    if (draft().options().mode == PlanMode::kPredicted && profile && profile->framework->SpreadsPods())
      spreading_profile_ = name;
    return false;
  }

  // Moves all the pods, or none and returns one that is stuck. One pod's move can open the way for another's.
  std::optional<PodId> TryToMove(NodeId node, std::vector<PodId> left) {
    Draft::Attempt attempt(draft());
    while (!left.empty()) {
      std::vector<PodId> rest;
      bool waits = false;
      for (const PodId pod : left) {
        const Draft::Outcome outcome = draft().Propose(
            mandate(),
            {.pod = pod, .reason = ReasonFor(node), .aim = [this](FeasibleNodes& feasible) { Aim(feasible); }});
        if (outcome == Draft::Outcome::kKept && draft().focus() && draft().focus()->pod == pod) return pod;
        if (outcome != Draft::Outcome::kMoved) rest.push_back(pod);
        waits = waits || outcome == Draft::Outcome::kWaits;
      }
      if (rest.size() == left.size() && !waits) return rest[0];
      if (rest.size() == left.size()) draft().OpenWave();
      left = std::move(rest);
    }
    attempt.Commit();
    return std::nullopt;
  }

  void Aim(FeasibleNodes& feasible) const {
    feasible.Restrict(draft().nodes(), {"is outside the policy's nodeSelector"});
    feasible.Reject(empty_, {"is empty"});
    feasible.Reject(draft().drained(), {"is losing pods itself"});
    if (draft().options().mode != PlanMode::kSteered || feasible.records_reasons()) return;
    // Spare the nodes that may yet be emptied. If one must be given up, let it be the last in line.
    const NodeMask promising = open_ - draft().filled();
    if (!feasible.nodes().IsSubsetOf(promising)) return feasible.Reject(promising, {});
    const auto keeper = std::ranges::find_if(keepers_, [&](NodeId node) { return feasible.nodes().Has(node); });
    if (keeper != keepers_.end()) feasible.Restrict(cluster().nodes().Only(*keeper), {});
  }

  const ConsolidationArgs& args_;
  NodeMask empty_before_;
  NodeMask empty_;
  NodeMask open_;  // The nodes that this round has yet to try.
  std::vector<NodeId> queue_;
  std::vector<NodeId> keepers_;
  FlatMap<NodeId, std::string> blockers_;
  std::string spreading_profile_;
};

}  // namespace

std::vector<StrategyFactory> DecodeHighNodeUtilization(Field args, MetricsSources& /*metrics*/) {
  ConsolidationArgs decoded{
      .utilization = DecodeUtilization(args),
      .only_named_resources = !DecodeNames(args["evictionModes"], {"OnlyThresholdingResources"}).empty()};
  decoded.utilization.thresholds = DecodeThresholds(args["thresholds"], nullptr, false);
  return {FactoryOf<Consolidation>(std::move(decoded))};
}

}  // namespace stowage
