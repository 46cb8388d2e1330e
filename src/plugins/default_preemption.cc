#include "plugins/default_preemption.h"

#include <algorithm>
#include <ranges>

#include "cluster/trial.h"
#include "framework/framework.h"

namespace stowage {
namespace {

using Rung = VictimLadder::Rung;

// Tells whether the pod fits by adding up requests.
class SumScale {
 public:
  SumScale(const Cluster& cluster, const std::vector<Demand::Amount>& needs) {
    for (const Demand::Amount& need : needs)
      needs_.push_back({need.resource, &cluster.resources()[need.resource], need.requested});
  }

  // Only the resources that the node is short of can matter.
  void Start(NodeId node) {
    gaps_.clear();
    for (const Need& need : needs_) {
      const __int128_t missing = __int128_t{need.amount} - need.column->Free(node);
      if (missing > 0) gaps_.push_back({need.resource, missing});
    }
  }
  void Lift(const Rung& rung) {
    for (Gap& gap : gaps_) gap.missing -= rung.AmountOf(gap.resource);
  }
  void PutBack(const Rung& rung) {
    for (Gap& gap : gaps_) gap.missing += rung.AmountOf(gap.resource);
  }
  bool Fits() const {
    return std::ranges::all_of(gaps_, [](const Gap& gap) { return gap.missing <= 0; });
  }

 private:
  struct Need {
    ResourceId resource;
    const ResourceColumn* column;
    int64_t amount;
  };
  struct Gap {
    ResourceId resource;
    __int128_t missing;
  };

  std::vector<Need> needs_;
  std::vector<Gap> gaps_;
};

// Tells whether the pod fits by taking pods off the cluster and running every filter.
class TrialScale {
 public:
  TrialScale(Cluster& cluster, Framework& framework, const PodClass& pod, NodeId node)
      : trial_(cluster), framework_(framework), pod_(pod), node_(node) {}

  void Lift(const Rung& rung) {
    grants_[rung.pod] = trial_.cluster().GrantOf(rung.pod);
    trial_.Unplace(rung.pod);
  }
  void PutBack(const Rung& rung) { trial_.Place(rung.pod, node_, grants_[rung.pod]); }
  bool Fits() { return framework_.Fits(pod_, node_); }

 private:
  Trial trial_;
  Framework& framework_;
  const PodClass& pod_;
  NodeId node_;
  FlatMap<PodId, GrantPtr> grants_;
};

// Lifts pods in `order` until the preemptor fits, or all of them with `lift_all`. Then it puts each back, last first,
// and leaves in `victims` the positions of those that there is no room for. False if the preemptor never fits.
template <class Scale>
bool SelectVictims(Scale& scale, std::span<const Rung> order, int32_t priority, bool lift_all,
                   std::vector<size_t>& victims) {
  size_t lifted = 0;
  for (; lifted < order.size() && order[lifted].priority < priority && (lift_all || !scale.Fits()); ++lifted) {
    scale.Lift(order[lifted]);
  }
  if (!scale.Fits()) return false;
  victims.clear();
  while (lifted-- > 0) {
    scale.PutBack(order[lifted]);
    if (scale.Fits()) continue;
    scale.Lift(order[lifted]);
    victims.push_back(lifted);
  }
  return !victims.empty();
}

// Upstream's measures, in its order. Less is better.
struct Cost {
  int64_t protected_victims = 0;
  int32_t highest_priority = INT32_MIN;
  int64_t priority_sum = 0;  // Each is raised above zero, so that one more victim never lowers the sum.
  int64_t victims = 0;
  int64_t seniority = INT64_MIN;  // Of the oldest victim of the highest priority.

  void Add(const Rung& victim, bool is_protected) {
    protected_victims += is_protected ? 1 : 0;
    priority_sum += int64_t{victim.priority} - INT32_MIN;
    ++victims;
    std::tie(highest_priority, seniority) = std::max(
        std::pair(highest_priority, seniority), std::pair(victim.priority, -victim.started.time_since_epoch().count()));
  }
  auto operator<=>(const Cost&) const = default;
};

class VictimSearch {
 public:
  VictimSearch(const PreemptionRequest& request, Cluster& cluster, Framework& framework)
      : cluster_(cluster),
        framework_(framework),
        pod_(cluster.ClassOf(request.pod)),
        strict_budgets_(request.strict_budgets),
        lift_all_(framework.NeedsNeighbours(pod_)),
        sums_(cluster, framework.CountedResources(pod_)) {}

  void Consider(NodeId node, const VictimLadder& ladder, bool only_short_of_room) {
    const bool needs_trial = lift_all_ || !only_short_of_room || !cluster_.tuning().caches;
    const bool may_break_budget = ladder.MayBreak(cluster_.budgets());
    if ((needs_trial || may_break_budget) && cluster_.tuning().caches && !CouldWin(node, ladder)) return;

    const size_t unprotected = may_break_budget ? PutProtectedLast(ladder) : ladder.rungs.size();
    const std::span<const Rung> order = may_break_budget ? reordered_ : ladder.rungs;
    if (needs_trial) {
      TrialScale scale(cluster_, framework_, pod_, node);
      if (!SelectVictims(scale, order, pod_.priority, lift_all_ || !cluster_.tuning().caches, victims_)) return;
    } else {
      sums_.Start(node);
      if (!SelectVictims(sums_, order, pod_.priority, false, victims_)) return;
    }
    Cost cost;
    for (const size_t victim : victims_) cost.Add(order[victim], victim >= unprotected);
    if (best_ && std::tie(cost, node) >= std::tie(best_cost_, best_->node)) return;

    Preemption found = Describe(node, ladder, order);
    if (strict_budgets_ && found.broken_budgets > 0) return;
    best_ = std::move(found);
    best_cost_ = cost;
  }

  std::optional<Preemption> TakeBest() { return std::move(best_); }

 private:
  // Whatever else is in the way, the victims must free enough resources, which puts a floor under their highest
  // priority.
  bool CouldWin(NodeId node, const VictimLadder& ladder) {
    const bool bounded = best_ && best_cost_.protected_victims == 0;
    const int32_t highest = bounded ? best_cost_.highest_priority : pod_.priority - 1;
    sums_.Start(node);
    for (const Rung& rung : ladder.rungs) {
      if (rung.priority > highest) break;
      sums_.Lift(rung);
      if (sums_.Fits()) return true;
    }
    return false;
  }

  // Takes one from each of the pod's budgets. Returns whether that overdraws any.
  bool Overdraws(const VictimLadder& ladder, const Rung& rung) {
    bool overdraws = false;
    for (const BudgetId budget : ladder.BudgetsOf(rung)) {
      spent_.push_back(budget);
      overdraws = overdraws || std::ranges::count(spent_, budget) > cluster_.budgets().Allowed(budget);
    }
    return overdraws;
  }

  // Fills `reordered_` with the candidates, those that budgets protect last. Returns how many are not protected.
  size_t PutProtectedLast(const VictimLadder& ladder) {
    spent_.clear();
    reordered_.clear();
    protected_.clear();
    for (const Rung& rung : std::views::reverse(ladder.rungs)) {
      if (rung.priority < pod_.priority) (Overdraws(ladder, rung) ? protected_ : reordered_).push_back(rung);
    }
    std::ranges::reverse(reordered_);
    reordered_.insert(reordered_.end(), protected_.rbegin(), protected_.rend());
    return reordered_.size() - protected_.size();
  }

  Preemption Describe(NodeId node, const VictimLadder& ladder, std::span<const Rung> order) {
    Preemption preemption{.node = node};
    spent_.clear();
    std::ranges::stable_sort(victims_, std::greater(), [&](size_t victim) { return order[victim].priority; });
    for (const size_t victim : victims_) {
      preemption.victims.push_back(order[victim].pod);
      preemption.broken_budgets += Overdraws(ladder, order[victim]) ? 1 : 0;
    }
    return preemption;
  }

  Cluster& cluster_;
  Framework& framework_;
  const PodClass& pod_;
  bool strict_budgets_;
  bool lift_all_;
  SumScale sums_;
  std::optional<Preemption> best_;
  Cost best_cost_;

  // Kept for their memory.
  std::vector<Rung> reordered_;
  std::vector<Rung> protected_;
  std::vector<BudgetId> spent_;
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
  VictimSearch search(request, cluster, framework);
  const auto consider_all = [&](const NodeMask& nodes, bool only_short_of_room) {
    for (const NodeId node : nodes) {
      const VictimLadder& ladder =
          ladders_.Get(node, cluster.budgets().epoch(), [&] { return VictimLadder(cluster, node); });
      search.Consider(node, ladder, only_short_of_room);
    }
  };
  consider_all(candidates - needing_trial, true);  // The cheap ones first, to set a bound for the rest.
  consider_all(candidates & needing_trial, false);
  return search.TakeBest();
}

}  // namespace stowage
