#include "explain/moves.h"

#include <algorithm>
#include <tl/expected.hpp>
#include <tuple>

#include "base/text.h"
#include "controllers/replacement.h"
#include "gangs/gang.h"

namespace stowage {
namespace {

bool HasNoOwner(const Pod& pod) { return !pod.meta.terminating && !pod.meta.Controller(); }

bool BudgetForbids(const Cluster& cluster, PodId pod) {
  const DisruptionBudgets& budgets = cluster.budgets();
  if (budgets.empty() || cluster.pod(pod).meta.terminating) return false;
  return std::ranges::any_of(budgets.Covering(cluster.ClassOf(pod)),
                             [&](BudgetId budget) { return budgets.Allowed(budget) <= 0; });
}

class ClearingFinder {
 public:
  ClearingFinder(Scheduler& scheduler, PodId pod)
      : scheduler_(scheduler),
        cluster_(scheduler.cluster()),
        pod_(pod),
        needs_(scheduler.ProfileOf(pod).framework->CountedResources(cluster_.ClassOf(pod))) {
    for (const PodResources::Amount& need : needs_) {
      const ResourceColumn& column = cluster_.resources()[need.resource];
      int64_t& most = most_free_.emplace_back();
      for (const NodeId node : cluster_.nodes().all()) most = std::max(most, column.Free(node));
    }
  }

  std::optional<Clearing> Best(std::span<const NodeId> nodes) {
    std::optional<Clearing> best;
    for (const NodeId node : nodes) {
      std::optional<Clearing> found = Clear(node);
      if (found && (!best || HarmOf(*found) < HarmOf(*best))) best = std::move(found);
      if (attempts_left_ == 0 || (best && HarmOf(*best) <= Harm{.pods = 1})) break;
    }
    return best;
  }

 private:
  static constexpr int kMostAttempts = 12;
  static constexpr int kMostAttemptsOnNode = 4;

  struct Harm {
    int ownerless = 0;
    int forbidden = 0;
    int pods = 0;

    auto operator<=>(const Harm&) const = default;
  };

  Harm HarmOf(const Clearing& clearing) const {
    Harm harm;
    for (const auto& [other, to] : clearing.departures) {
      harm.ownerless += HasNoOwner(cluster_.pod(other)) ? 1 : 0;
      harm.forbidden += BudgetForbids(cluster_, other) ? 1 : 0;
      harm.pods += to ? 1 : 0;
    }
    return harm;
  }

  // Arithmetic alone, which on a full cluster spares nearly every trial.
  bool MayLeave(PodId other) const {
    const PodClass& pod_class = cluster_.ClassOf(other);
    if (pod_class.terminating) return true;
    for (size_t i = 0; i < needs_.size(); ++i) {
      if (pod_class.resources.Of(needs_[i].resource).requested > most_free_[i]) return false;
    }
    return !cluster_.pod(other).BelongsToNode() && !Contains(stranded_, other) && !WhyGangNeeds(cluster_, other);
  }

  bool WouldFreeEnough(const std::vector<PodId>& leaving, NodeId node) const {
    return std::ranges::all_of(needs_, [&](const PodResources::Amount& need) {
      const ResourceColumn& column = cluster_.resources()[need.resource];
      __int128_t free = column.Free(node);
      for (const PodId other : leaving) free += cluster_.ClassOf(other).resources.Of(need.resource).requested;
      return free >= need.requested;
    });
  }

  double ShareOfNeeds(const PodResources& resources) const {
    double share = 0;
    for (const PodResources::Amount& need : needs_) {
      share += static_cast<double>(resources.Of(need.resource).requested) / static_cast<double>(need.requested);
    }
    return share;
  }

  // Those that it would hurt most to move come first, then small ones.
  void SortByClaimToStay(std::vector<PodId>& pods) const {
    std::vector<std::tuple<bool, bool, bool, int64_t, double, PodId>> ranked;
    ranked.reserve(pods.size());
    for (const PodId other : pods) {
      const PodClass& pod_class = cluster_.ClassOf(other);
      ranked.emplace_back(pod_class.terminating, !HasNoOwner(cluster_.pod(other)), !BudgetForbids(cluster_, other),
                          -int64_t{pod_class.priority}, ShareOfNeeds(pod_class.resources), other);
    }
    std::ranges::sort(ranked);
    std::ranges::transform(ranked, pods.begin(), [](const auto& each) { return std::get<PodId>(each); });
  }

  bool FitsOn(NodeId node) {
    NodeMask only = cluster_.nodes().Only(node);
    scheduler_.FindNodesThatFit(pod_, only);
    return only.Any();
  }

  // Takes all of `movable` off the node, then puts back as many as it can. Returns the rest, or none if nothing helps.
  std::vector<PodId> TakeOffFewest(Trial& trial, const std::vector<PodId>& movable, NodeId node) {
    std::vector<AllocationPtr> allocations;
    for (const PodId other : movable) {
      allocations.push_back(cluster_.AllocationOf(other));
      trial.Unplace(other);
    }
    // A pod that it needs as a neighbour may be among them, so there can be a fit even if there is none yet.
    bool fits = FitsOn(node);
    if (!fits && !scheduler_.ProfileOf(pod_).framework->RequiresOtherPods(cluster_.ClassOf(pod_))) return {};
    std::vector<PodId> leaving;
    for (size_t i = 0; i < movable.size(); ++i) {
      trial.Place(movable[i], node, allocations[i]);
      if (FitsOn(node)) {
        fits = true;
        continue;
      }
      trial.Unplace(movable[i]);
      leaving.push_back(movable[i]);
    }
    return fits ? leaving : std::vector<PodId>();
  }

  bool SharesVolumeWithNeighbour(PodId other, NodeId node) const {
    if (cluster_.pod(other).spec->claims.empty()) return false;
    std::vector<const Pod*> neighbours;
    for (const PodId each : cluster_.PodsOn(node)) neighbours.push_back(&cluster_.pod(each));
    return WhyVolumeCannotFollow(cluster_.pod(other), neighbours, cluster_.objects()).has_value();
  }

  // Schedules the pod's replacement. Nothing if there is none, or it would stay Pending, come back, or go where nobody
  // can tell.
  std::optional<NodeId> Land(Trial& trial, PodId other, NodeId from) {
    const ReplacementModel model(cluster_.objects(), scheduler_.schema());
    auto made = model.For(cluster_.pod(other));
    if (!made && made.error().kind == NoReplacement::Kind::kNoController) made = model.CopyOf(cluster_.pod(other));
    if (!made || made->unknown_landing || SharesVolumeWithNeighbour(other, from)) return std::nullopt;
    for (Object& object : made->objects) trial.SetObject(std::move(object));
    const PodId replacement = trial.AddPod(std::move(made->pod));
    if (scheduler_.WhySkipped(cluster_.ClassOf(replacement))) return std::nullopt;
    NodeMask nodes = cluster_.nodes().all();
    scheduler_.FindNodesThatFit(replacement, nodes);
    if (nodes.None()) return std::nullopt;
    const NodeId to = scheduler_.SelectHost(replacement, nodes);
    if (nodes.Has(from)) return std::nullopt;
    scheduler_.Place(trial, replacement, to);
    return to;
  }

  // Places the pod and the replacements as the queue would: by priority, and of equals the pod first, as it is older.
  // Fails with the pod that should not have left.
  tl::expected<Clearing, PodId> Reschedule(Trial& trial, std::vector<PodId> leaving, NodeId node) {
    const PodId first = leaving[0];
    leaving.insert(leaving.begin(), pod_);
    std::ranges::stable_sort(leaving, std::greater(), [&](PodId each) { return cluster_.ClassOf(each).priority; });
    Clearing clearing{.node = node};
    for (const PodId each : leaving) {
      if (each == pod_) {
        if (!FitsOn(node)) return tl::unexpected(first);
        trial.Nominate(pod_, std::nullopt);
        scheduler_.Place(trial, pod_, node);
      } else if (cluster_.ClassOf(each).terminating) {
        clearing.departures.push_back({each, std::nullopt});
      } else if (const std::optional<NodeId> to = Land(trial, each, node)) {
        clearing.departures.push_back({each, to});
      } else {
        return tl::unexpected(each);
      }
    }
    return clearing;
  }

  std::optional<Clearing> Clear(NodeId node) {
    for (int attempt = 0; attempt < kMostAttemptsOnNode && attempts_left_ > 0; ++attempt) {
      std::vector<PodId> movable;
      std::ranges::copy_if(cluster_.PodsOn(node), std::back_inserter(movable), [&](PodId id) { return MayLeave(id); });
      if (movable.empty() || !WouldFreeEnough(movable, node)) break;
      --attempts_left_;
      SortByClaimToStay(movable);
      Trial trial(cluster_);
      std::vector<PodId> leaving = TakeOffFewest(trial, movable, node);
      if (leaving.empty()) break;
      tl::expected<Clearing, PodId> clearing = Reschedule(trial, std::move(leaving), node);
      if (clearing) return std::move(*clearing);
      stranded_.push_back(clearing.error());
    }
    return std::nullopt;
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  PodId pod_;
  std::vector<PodResources::Amount> needs_;
  std::vector<int64_t> most_free_;  // On any one node, for each of `needs_`.
  std::vector<PodId> stranded_;     // They were tried, and had nowhere to go.
  int attempts_left_ = kMostAttempts;
};

}  // namespace

std::string Clearing::Describe(const Cluster& cluster) const {
  const std::string& from = cluster.nodes().NameOf(node);
  std::vector<std::string> steps;
  for (const auto& [pod, to] : departures) {
    const std::string key = cluster.pod(pod).meta.Key();
    const std::string_view caveat = HasNoOwner(cluster.pod(pod))  ? " (it has no owner, so you must create it again)"
                                    : BudgetForbids(cluster, pod) ? " (its disruption budget allows no eviction now)"
                                                                  : "";
    steps.push_back(to ? fmt::format("move {} from {} to {}{}", key, from, cluster.nodes().NameOf(*to), caveat)
                       : fmt::format("wait for {} to leave {}", key, from));
  }
  return Join(steps, ", and ");
}

std::optional<Clearing> FindClearing(Scheduler& scheduler, PodId pod, std::span<const NodeId> nodes) {
  return nodes.empty() ? std::nullopt : ClearingFinder(scheduler, pod).Best(nodes);
}

}  // namespace stowage
