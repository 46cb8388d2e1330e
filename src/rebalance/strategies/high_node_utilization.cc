#include <algorithm>

#include "base/text.h"
#include "rebalance/plan/move_planner.h"
#include "rebalance/plan/utilization.h"
#include "rebalance/strategies/goals.h"

namespace stowage {
namespace {

std::string BlockedBy(std::string_view pod) {
  return fmt::format("its node cannot be emptied, since {} must stay", pod);
}

// Empties underutilized nodes, each wholly or not at all.
class HighNodeUtilizationGoal final : public Goal {
 public:
  HighNodeUtilizationGoal(const StrategyContext& context, const HighNodeUtilizationArgs& args)
      : Goal(context), utilization_(context, args, NodeUsage::Terminating::kLeftOut) {}

  Utilization& utilization() { return utilization_; }
  std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) override;

  std::optional<std::string> EvictionReason(PodId pod) override {
    const NodeId node = *cluster().NodeOf(pod);
    if (utilization_.classifier().ClassOf(node) != NodeClass::kUnderutilized) return std::nullopt;
    return utilization_.EvictionReason(node);
  }

  // A node that this plan empties is to the next plan only an empty node, so both must be treated alike. Only a pod
  // that breaks a hard rule may have one, or else it could never leave for a new node.
  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    if (move.repairs) return;
    if (const NodeMask* emptied = pass().progress().DrainedBy(context().position))
      feasible.Reject(*emptied, {"this plan empties"});
    feasible.Reject(KeptEmptyAmong(feasible.nodes()), {"is empty"});
  }

  void PreferDestinations(NodeMask& nodes) override {
    if (NodeMask in_use = nodes - KeptEmptyAmong(nodes); in_use.Any()) nodes = std::move(in_use);
  }

  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    feasible.Restrict(pass().nodes(), {"is outside the policy's nodeSelector"});
    feasible.Reject(EmptyAmong(feasible.nodes()), {"is empty"});
    feasible.Reject(pass().progress().drained(), {kLosingPods});
    if (move.other_sources) feasible.Reject(*move.other_sources, {kLosingPods});
  }

  void Reset(const UtilizationBounds& bounds) override { utilization_.classifier().Reset(bounds); }
  UtilizationBounds Bounds() const override { return {utilization_.args().thresholds.lower}; }

  // Every pod that is left must be one whose turn is still to come, and must be free to go.
  std::optional<std::string> WhyNotNow(PodId pod, const MoveConditions& conditions) override {
    const NodeId node = *cluster().NodeOf(pod);
    if (pass().progress().filled().Has(node)) return "its node takes the pods of other nodes";
    const std::vector<std::string>& leaving = *conditions.leaving_pods;
    const auto own_turn = std::ranges::find(leaving, cluster().pod(pod).meta.Key());
    const DisruptionLimits limits(pass(), DisruptionLimits::Scope::kOneMove);
    for (const PodId other : utilization_.PodsToEmpty(node)) {
      const std::string key = cluster().pod(other).meta.Key();
      const auto turn = std::ranges::find(leaving, key);
      if (turn == leaving.end()) return fmt::format("its node cannot be emptied, since {} is not in the plan", key);
      if (turn < own_turn || utilization_.args().WhyExempt(cluster().pod(other)) ||
          limits.WhyProtected(context().evictor, other))
        return BlockedBy(key);
    }
    return std::nullopt;
  }

 private:
  NodeMask EmptyAmong(const NodeMask& nodes) {
    NodeMask empty = cluster().nodes().None();
    in_use_at_.resize(cluster().nodes().capacity());
    for (const NodeId node : nodes) {
      const uint64_t version = pass().progress().VersionOf(node);
      if (in_use_at_[node] == version) continue;
      if (utilization_.IsEmpty(node)) {
        empty.Add(node);
      } else {
        in_use_at_[node] = version;
      }
    }
    return empty;
  }

  // The empty nodes that this strategy could have emptied.
  NodeMask KeptEmptyAmong(const NodeMask& nodes) {
    NodeClassifier& classifier = utilization_.classifier();
    NodeMask kept = cluster().nodes().None();
    const NodeMask empty = EmptyAmong(nodes);
    for (const NodeId node : empty) {
      if (classifier.HasFigures(node) && classifier.ClassOf(node) == NodeClass::kUnderutilized) kept.Add(node);
    }
    return kept;
  }

  Utilization utilization_;
  IdVector<NodeId, uint64_t> in_use_at_;  // The version at which each node was last found not to be empty.
};

// Starts with the least used nodes. Where the other nodes have no room, the most used of the underutilized ones stay
// and take the pods.
class HighNodeUtilization final : public Strategy {
 public:
  HighNodeUtilization(HighNodeUtilizationGoal& goal, MovePlanner& planner)
      : goal_(goal),
        planner_(planner),
        cluster_(goal.cluster()),
        progress_(goal.pass().progress()),
        utilization_(goal.utilization()) {
    utilization_.classifier().Classify();
    empty_before_ = utilization_.EmptyNodes();
  }

  void FindCandidates() override {
    queue_.clear();
    NodeClassifier& classifier = utilization_.classifier();
    classifier.Classify();
    if (const std::optional<std::string> why = utilization_.WhyTooFewUnderutilized()) {
      if (planner_.is_first_round()) planner_.plan().Note(utilization_.IdleNote(*why));
      return;
    }
    untried_ = classifier.under() - utilization_.EmptyNodes() - progress_.filled() - progress_.filled_earlier();
    queue_ = classifier.BySize(untried_);
    // A node that has begun to lose its pods is finished first.
    std::ranges::stable_partition(queue_, [&](NodeId node) { return progress_.drained().Has(node); });
    last_in_line_.assign(queue_.rbegin(), queue_.rend());
    std::erase_if(queue_, [&](NodeId node) { return goal_.pass().IsCancelled() || !MayAllLeave(node); });
  }

  void Propose() override {
    std::vector<NodeId> waiting;
    for (const NodeId node : queue_) {
      if (goal_.pass().IsCancelled()) return;
      if (progress_.filled().Has(node)) continue;
      const std::vector<PodId> pods = LargestFirst(node);
      if (std::ranges::any_of(pods, [&](PodId pod) { return planner_.DeferToNextWave(pod); })) {
        waiting.push_back(node);
        continue;
      }
      if (const std::optional<PodId> blocker = TryToEmpty(node, pods)) {
        Block(node, *blocker);
        NoteSpreadingProfile(*blocker);
      }
      untried_.Remove(node);
    }
    queue_ = std::move(waiting);
  }

  void Report(Plan& plan) override {
    utilization_.ReportHigh(empty_before_, blockers_, plan);
    if (spreading_profile_.empty()) return;
    plan.notes.push_back(fmt::format(
        "The profile {} spreads pods, so replacements go back to the nodes being emptied. Give NodeResourcesFit the "
        "MostAllocated strategy (try --preset packing), or let `stowage run --policy` steer them (try --steer).",
        spreading_profile_));
  }

 private:
  // Large pods are the hardest to place. An order in the policy comes before that.
  std::vector<PodId> LargestFirst(NodeId node) const {
    std::vector<std::pair<double, PodId>> sized;
    for (const PodId pod : utilization_.PodsToEmpty(node)) {
      const Amounts share = *utilization_.usage().ShareOf(pod);
      double size = 0;
      for (size_t i = 0; i < share.size(); ++i) size += utilization_.usage().Percent(node, i, share[i]);
      sized.emplace_back(size, pod);
    }
    std::ranges::sort(sized, [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first > b.first : NameComesFirst(cluster_.pod(a.second), cluster_.pod(b.second));
    });
    std::vector<PodId> pods;
    pods.reserve(sized.size());
    for (const auto& [size, pod] : sized) pods.push_back(pod);
    if (const std::optional<EvictionOrder>& order = goal_.context().profile.order)
      std::ranges::transform(PodRanker(cluster_, *order).Rank(pods), pods.begin(), &RankedPod::pod);
    return pods;
  }

  // Records that `blocker`, whose own reason the plan has, keeps all the node's pods where they are.
  void Block(NodeId node, PodId blocker) {
    const std::string key = cluster_.pod(blocker).meta.Key();
    blockers_[node] = fmt::format("{} cannot move: {}", key, planner_.plan().WhyKept(blocker));
    for (const PodId pod : utilization_.PodsToEmpty(node)) {
      if (pod != blocker) planner_.plan().RecordKept(goal_.context(), pod, BlockedBy(key));
    }
    untried_.Remove(node);
  }

  bool MayAllLeave(NodeId node) {
    for (const PodId pod : LargestFirst(node)) {
      std::optional<std::string> refusal = utilization_.args().WhyExempt(cluster_.pod(pod));
      if (!refusal && cluster_.pod(pod).node_name.empty()) refusal = "it is only just being bound";
      if (!refusal) refusal = planner_.limits().WhyImmovable(goal_.context().evictor, pod);
      if (!refusal) continue;
      planner_.plan().RecordKept(goal_.context(), pod, std::move(*refusal));
      Block(node, pod);
      return false;
    }
    return true;
  }

  void NoteSpreadingProfile(PodId blocker) {
    const std::string& name = cluster_.pod(blocker).spec->scheduler_name;
    const Profile* profile = goal_.pass().scheduler().profiles().Find(name);
    if (!goal_.pass().steers() && profile && profile->framework->SpreadsPods()) spreading_profile_ = name;
  }

  // Moves all the pods, or none and returns one that is stuck. One pod's move can open the way for another's.
  std::optional<PodId> TryToEmpty(NodeId node, std::vector<PodId> left) {
    PlanBuilder::Savepoint savepoint(planner_.plan());
    while (!left.empty()) {
      std::vector<PodId> rest;
      bool waits = false;
      for (const PodId pod : left) {
        const MovePlanner::Outcome outcome =
            planner_.Propose(goal_, pod, utilization_.EvictionReason(node),
                             [this](FeasibleNodes& feasible) { SpareUntriedNodes(feasible); });
        if (outcome != MovePlanner::Outcome::kMoved) rest.push_back(pod);
        waits = waits || outcome == MovePlanner::Outcome::kWaits;
      }
      if (rest.size() == left.size() && !waits) return rest[0];
      if (rest.size() == left.size()) planner_.plan().EndWave();
      left = std::move(rest);
    }
    const auto leaving = std::make_shared<std::vector<std::string>>();
    for (PlannedMove& planned : savepoint.moves()) {
      leaving->push_back(planned.move.pod);
      planned.move.conditions.leaving_pods = leaving;
    }
    savepoint.Commit();
    return std::nullopt;
  }

  // They may yet be emptied. If one must be given up, let it be the last in line.
  void SpareUntriedNodes(FeasibleNodes& feasible) const {
    if (!goal_.pass().steers() || feasible.records_reasons()) return;
    const NodeMask promising = untried_ - progress_.filled();
    if (!feasible.nodes().IsSubsetOf(promising)) return feasible.Reject(promising, {});
    const auto last = std::ranges::find_if(last_in_line_, [&](NodeId node) { return feasible.nodes().Has(node); });
    if (last != last_in_line_.end()) feasible.Restrict(cluster_.nodes().Only(*last), {});
  }

  HighNodeUtilizationGoal& goal_;
  MovePlanner& planner_;
  const Cluster& cluster_;
  const PassProgress& progress_;
  Utilization& utilization_;
  NodeMask empty_before_;
  NodeMask untried_;  // In this round.
  std::vector<NodeId> queue_;
  std::vector<NodeId> last_in_line_;
  FlatMap<NodeId, std::string> blockers_;
  std::string spreading_profile_;
};

std::unique_ptr<Strategy> HighNodeUtilizationGoal::MakeStrategy(MovePlanner& planner) {
  return std::make_unique<HighNodeUtilization>(*this, planner);
}

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const HighNodeUtilizationArgs& args) {
  return std::make_unique<HighNodeUtilizationGoal>(context, args);
}

}  // namespace stowage
