#include <algorithm>

#include "rebalance/plan/move_planner.h"
#include "rebalance/plan/utilization.h"
#include "rebalance/strategies/goals.h"

namespace stowage {
namespace {

// LowNodeUtilization and LowNodeLoad: take pods off overutilized nodes, and push no other node over the target.
class LowNodeUtilizationGoal final : public Goal {
 public:
  LowNodeUtilizationGoal(const StrategyContext& context, const LowNodeUtilizationArgs& args)
      : Goal(context),
        utilization_(context, args, NodeUsage::Terminating::kLeftOut),
        classifier_(utilization_.classifier()) {}

  Utilization& utilization() { return utilization_; }
  std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) override;

  std::optional<std::string> EvictionReason(PodId pod) override {
    const NodeId node = *cluster().NodeOf(pod);
    if (!classifier_.HasFigures(node) || !classifier_.Overflow(node)) return std::nullopt;
    return utilization_.EvictionReason(node);
  }

  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const NodeUsage& usage = utilization_.usage();
    // Only the evicted pod has been measured.
    const Amounts share =
        usage.ShareOf(usage.measured() ? move.pod : move.replacement).value_or(Amounts(usage.resources().size()));
    NodeMask overflowing = cluster().nodes().None();
    for (const NodeId node : feasible.nodes() & usage.pool()) {
      const std::optional<size_t> resource = classifier_.Overflow(node, &share);
      if (!resource) continue;
      if (feasible.records_reasons())
        feasible.Reject(node, {"would reach " + classifier_.DescribeOverflow(node, *resource, share[*resource])});
      overflowing.Add(node);
    }
    feasible.Reject(overflowing, {});
  }

  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const NodeUsage& usage = utilization_.usage();
    feasible.Restrict(usage.pool(), {"is outside the policy's nodeSelector"});
    if (usage.measured()) {
      for (const NodeId node : feasible.nodes()) {
        if (!classifier_.HasFigures(node)) feasible.Reject(node, {"has no measured usage"});
      }
    }
    if (move.other_sources) feasible.Reject(*move.other_sources, {kLosingPods});
    feasible.Reject(utilization_.UnsettledNodes(), {"an earlier pass has only just changed"});
    if (usage.knows_shares()) return;
    for (const NodeId node : feasible.nodes()) {
      if (classifier_.ClassOf(node) != NodeClass::kUnderutilized) feasible.Reject(node, {"is not underutilized"});
    }
  }

  UtilizationBounds Bounds() const override { return classifier_.bounds(); }
  void Reset(const UtilizationBounds& bounds) override { classifier_.Reset(bounds); }

  std::optional<std::string> WhyNotNow(PodId pod, const MoveConditions& /*conditions*/) override {
    if (std::optional<std::string> why = utilization_.args().WhyExempt(cluster().pod(pod))) return why;
    const std::optional<Amounts> share = utilization_.usage().ShareOf(pod);
    return share ? WhyNoHelp(*cluster().NodeOf(pod), *share) : kUnmeasured;
  }

  std::optional<std::string> WhyNoHelp(NodeId node, const Amounts& share) {
    if (std::optional<std::string> why = utilization_.WhyAtLimit(node)) return why;
    if (Merit(node, share) == 0) return "it uses none of what its node is short of";
    return std::nullopt;
  }

  // Above 1 for a pod that alone cures the node, the smaller the better. Else the part of the excess that it takes
  // away.
  double Merit(NodeId node, const Amounts& share) {
    if (!utilization_.usage().knows_shares()) return 1;
    double covered = 0;
    double size = 0;
    double resources = 0;
    for (size_t i = 0; i < classifier_.named(); ++i) {
      if (classifier_.Excess(node, i) <= 0) continue;
      covered += std::min(1.0, static_cast<double>(share[i]) / static_cast<double>(classifier_.Excess(node, i)));
      ++resources;
    }
    if (covered < resources) return covered / resources;
    for (size_t i = 0; i < share.size(); ++i) size += utilization_.usage().Percent(node, i, share[i]);
    return 1 + 1 / size;
  }

 private:
  Utilization utilization_;
  NodeClassifier& classifier_;
};

// Of pods that the eviction order does not tell apart, it takes those that cure the node in the fewest moves.
class LowNodeUtilization final : public Strategy {
 public:
  LowNodeUtilization(LowNodeUtilizationGoal& goal, MovePlanner& planner)
      : goal_(goal), planner_(planner), utilization_(goal.utilization()), classifier_(utilization_.classifier()) {
    classifier_.Classify();
  }

  void FindCandidates() override {
    sources_.clear();
    classifier_.Classify();
    if (const std::optional<std::string> why = WhyIdle()) {
      if (planner_.is_first_round()) planner_.plan().Note(utilization_.IdleNote(*why));
      return;
    }
    for (const NodeId node : utilization_.OverutilizedSources()) {
      if (!goal_.pass().IsCancelled()) sources_.push_back({node, CandidatesOn(node)});
    }
  }

  void Propose() override {
    std::vector<Source> waiting;
    for (Source& source : sources_) {
      if (!goal_.pass().IsCancelled() && Relieve(source)) waiting.push_back(std::move(source));
    }
    sources_ = std::move(waiting);
  }

  void Report(Plan& plan) override { utilization_.ReportLow(plan); }

 private:
  struct Candidate {
    PodId pod{};
    size_t tier = 0;  // Equal for pods that the order does not tell apart.
    Amounts share;
  };
  struct Source {
    NodeId node{};
    std::vector<Candidate> candidates;
  };

  std::optional<std::string> WhyIdle() {
    const std::string_view name = goal_.context().entry.name;
    if (std::optional<std::string> lack = utilization_.DescribeUnmeasured()) {
      if (classifier_.nodes().None()) return lack;
      planner_.plan().Note(utilization_.UnmeasuredNote(*lack));
    }
    if (classifier_.over().None()) return "no node is over its target";
    // A pass that is under way has had its underutilized nodes, and may have filled them since.
    const bool is_under_way = std::ranges::count(goal_.pass().options().recent.made, name, &Move::strategy) > 0;
    return is_under_way ? std::nullopt : utilization_.WhyTooFewUnderutilized();
  }

  std::vector<Candidate> CandidatesOn(NodeId node) {
    const std::vector<RankedPod> ranked = utilization_.RankedPodsOn(node);
    std::vector<Candidate> candidates;
    size_t tier = 0;
    for (size_t i = 0; i < ranked.size(); ++i) {
      if (i > 0 && ranked[i].keys != ranked[i - 1].keys) ++tier;
      const PodId pod = ranked[i].pod;
      std::optional<Amounts> share = utilization_.usage().ShareOf(pod);
      std::optional<std::string> refusal = utilization_.args().WhyExempt(goal_.cluster().pod(pod));
      if (!refusal) refusal = planner_.limits().WhyImmovable(goal_.context().evictor, pod);
      if (!refusal && !share) refusal = kUnmeasured;
      if (refusal) planner_.plan().RecordKept(goal_.context(), pod, std::move(*refusal));
      if (!refusal) candidates.push_back({pod, tier, std::move(*share)});
    }
    return candidates;
  }

  bool StaysUnderTargetSomewhere(const Amounts& share) {
    for (const NodeId node : classifier_.nodes()) {
      if (!classifier_.Overflow(node, &share)) return true;
    }
    return false;
  }

  // Returns whether it has more to do in a later wave.
  bool Relieve(Source& source) {
    // A node that has been relieved takes pods only as a last resort, in a later round.
    const auto spare_sources = [this](FeasibleNodes& feasible) {
      if (planner_.is_first_round()) feasible.Reject(goal_.pass().progress().drained(), {kLosingPods});
    };
    std::vector<Candidate>& left = source.candidates;
    while (!left.empty() && classifier_.Overflow(source.node)) {
      const auto tier_end = std::ranges::upper_bound(left, left[0].tier, {}, &Candidate::tier);
      const auto best = std::ranges::max_element(
          left.begin(), tier_end, {}, [&](const Candidate& each) { return goal_.Merit(source.node, each.share); });
      std::optional<std::string> refusal = goal_.WhyNoHelp(source.node, best->share);
      if (!refusal && !StaysUnderTargetSomewhere(best->share))
        refusal = "it is too big for the band: it would put any other node over the target";
      if (refusal) {
        planner_.plan().RecordKept(goal_.context(), best->pod, std::move(*refusal));
      } else if (!goal_.pass().progress().WasEvicted(best->pod)) {
        if (planner_.DeferToNextWave(best->pod)) return true;
        planner_.Propose(goal_, best->pod, utilization_.EvictionReason(source.node), spare_sources);
      }
      left.erase(best);
    }
    return false;
  }

  LowNodeUtilizationGoal& goal_;
  MovePlanner& planner_;
  Utilization& utilization_;
  NodeClassifier& classifier_;
  std::vector<Source> sources_;
};

std::unique_ptr<Strategy> LowNodeUtilizationGoal::MakeStrategy(MovePlanner& planner) {
  return std::make_unique<LowNodeUtilization>(*this, planner);
}

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const LowNodeUtilizationArgs& args) {
  return std::make_unique<LowNodeUtilizationGoal>(context, args);
}

}  // namespace stowage
