#include "plugins/default_preemption.h"

#include <algorithm>

#include "plugins/victim_selection.h"

namespace stowage {
namespace {

using Rung = VictimLadder::Rung;

// Upstream's measures, in its order. Less is better.
struct Cost {
  int64_t protected_victims = 0;
  int32_t highest_priority = INT32_MIN;
  int64_t priority_sum = 0;  // Each is raised above zero, so that one more victim never lowers the sum.
  int64_t victims = 0;
  int64_t seniority = INT64_MIN;  // Of the oldest victim of the highest priority.

  static int64_t Raised(int32_t priority) { return int64_t{priority} - INT32_MIN; }
  static int64_t Seniority(Time started) { return -started.time_since_epoch().count(); }

  void Add(const Rung& victim, bool is_protected) {
    protected_victims += is_protected ? 1 : 0;
    priority_sum += Raised(victim.priority);
    ++victims;
    std::tie(highest_priority, seniority) =
        std::max(std::pair(highest_priority, seniority), std::pair(victim.priority, Seniority(victim.started)));
  }
  auto operator<=>(const Cost&) const = default;
};

class VictimSearch {
 public:
  VictimSearch(const PreemptionRequest& request, Cluster& cluster, Framework& framework, VictimLadders& ladders)
      : cluster_(cluster),
        framework_(framework),
        ladders_(ladders),
        pod_(cluster.ClassOf(request.pod)),
        strict_budgets_(request.strict_budgets),
        lift_all_(framework.NeedsNeighbours(pod_)),
        sums_(cluster, framework.CountedResources(pod_)) {}

  void Consider(NodeId node, bool only_short_of_room) {
    const bool shortcuts = cluster_.tuning().caches;
    if (shortcuts && IsOutdone(node, ladders_.BoundOf(node, pod_.priority))) return;
    const VictimLadder& ladder = ladders_.Of(node, pod_.priority);
    if (shortcuts && only_short_of_room && !lift_all_) {
      sums_.Start(node);
      if (!SelectVictims(sums_, Contenders(ladder), false, victims_)) return;
    } else {
      if (shortcuts && !FreesEnough(node, Contenders(ladder))) return;
      TrialScale scale(cluster_, framework_, pod_, node);
      if (!SelectVictims(scale, ladder.rungs, lift_all_ || !shortcuts, victims_)) return;
    }
    Cost cost;
    for (const size_t victim : victims_) cost.Add(ladder.rungs[victim], victim >= ladder.unprotected);
    if (best_ && std::tie(cost, node) >= std::tie(best_cost_, best_->node)) return;

    Preemption found = Describe(node, ladder);
    if (strict_budgets_ && found.broken_budgets > 0) return;
    best_ = std::move(found);
    best_cost_ = cost;
  }

  std::optional<Preemption> TakeBest() { return std::move(best_); }

 private:
  // To beat victims of its own lowest priority, a node must need fewer of them, or as many and younger ones.
  bool IsOutdone(NodeId node, const VictimLadder::Bottom& bottom) const {
    if (!best_ || best_cost_.protected_victims > 0) return false;
    if (bottom.priority != best_cost_.highest_priority) return bottom.priority > best_cost_.highest_priority;
    if (best_cost_.priority_sum != best_cost_.victims * Cost::Raised(bottom.priority)) return false;
    const auto as_many = static_cast<size_t>(best_cost_.victims);
    const Time oldest_at_best = bottom.latest_starts[std::min(as_many, bottom.latest_starts.size()) - 1];
    const bool may_be_younger = bottom.pods >= as_many && Cost::Seniority(oldest_at_best) <= best_cost_.seniority;
    const int64_t most_victims = best_cost_.victims - (may_be_younger ? 0 : 1);
    return most_victims == 0 || !sums_.MayFitWithout(node, bottom, most_victims);
  }

  // The pods from which victims must come if they are to beat the best so far.
  std::span<const Rung> Contenders(const VictimLadder& ladder) const {
    if (!best_ || best_cost_.protected_victims > 0) return ladder.rungs;
    const std::span<const Rung> unprotected = std::span(ladder.rungs).first(ladder.unprotected);
    return {unprotected.begin(), std::ranges::find_if(unprotected, [&](const Rung& rung) {
              return rung.priority > best_cost_.highest_priority;
            })};
  }

  // Whatever else is in the way, the victims must free enough resources.
  bool FreesEnough(NodeId node, std::span<const Rung> rungs) {
    sums_.Start(node);
    for (const Rung& rung : rungs) sums_.Lift(rung);
    return !rungs.empty() && sums_.Fits();
  }

  Preemption Describe(NodeId node, const VictimLadder& ladder) {
    Preemption preemption{.node = node};
    BudgetTally tally(cluster_);
    std::ranges::stable_sort(victims_, std::greater(), [&](size_t victim) { return ladder.rungs[victim].priority; });
    for (const size_t victim : victims_) {
      preemption.victims.push_back(ladder.rungs[victim].pod);
      preemption.broken_budgets += tally.Overdraws(ladder.rungs[victim].pod) ? 1 : 0;
    }
    return preemption;
  }

  Cluster& cluster_;
  Framework& framework_;
  VictimLadders& ladders_;
  const PodClass& pod_;
  bool strict_budgets_;
  bool lift_all_;
  SumScale sums_;
  std::optional<Preemption> best_;
  Cost best_cost_;
  std::vector<size_t> victims_;
};

}  // namespace

DefaultPreemption::DefaultPreemption(const PluginContext& context) : ladders_(context.cluster) {
  // Upstream looks at a sample of the nodes, of a size that these set.
  context.args["minCandidateNodesPercentage"].Int32(0, 100);
  context.args["minCandidateNodesAbsolute"].Int32(0);
}

std::optional<Preemption> DefaultPreemption::MakeRoom(const PreemptionRequest& request, Cluster& cluster,
                                                      Framework& framework) {
  NodeMask candidates = cluster.nodes().None();
  NodeMask needing_trial = candidates;
  for (const Rejection& first : request.diagnosis.FirstRejections()) {
    if (first.EvictionMayCure()) candidates |= first.nodes;
  }
  for (const Rejection& rejection : request.diagnosis.rejections) {
    if (rejection.cure == Cure::kNone) candidates -= rejection.nodes;
    if (rejection.cure != Cure::kRoom) needing_trial |= rejection.nodes;
  }
  VictimSearch search(request, cluster, framework, ladders_);
  ladders_.NoteBudgetChanges();

  // The cheap ones first, to set a bound for the rest.
  for (const NodeId node : candidates - needing_trial) search.Consider(node, true);
  for (const NodeId node : (candidates & needing_trial)) search.Consider(node, false);
  return search.TakeBest();
}

}  // namespace stowage
