#include <algorithm>
#include <tuple>

#include "cluster/pod_counts.h"
#include "rebalance/strategies/goals.h"
#include "rebalance/strategies/per_pod_strategy.h"

namespace stowage {
namespace {

// Moves a pod out of a crowded domain only if that helps one of its constraints and harms none of the others.
class TopologySpreadGoal final : public PerPodGoal {
 public:
  TopologySpreadGoal(const StrategyContext& context, const TopologySpreadArgs& args)
      : PerPodGoal(context), args_(args) {}

  std::optional<std::string> EvictionReason(PodId pod) override {
    const Spread* spread = args_.scope.Covers(cluster().pod(pod)) ? BrokenBy(pod) : nullptr;
    if (!spread) return std::nullopt;
    return fmt::format("skew {} over {}, above maxSkew {}", spread->SkewAt(*cluster().NodeOf(pod)), spread->key,
                       spread->max_skew);
  }

  void VetoDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    if (!args_.scope.Covers(cluster().pod(move.pod))) return;
    for (const Spread& spread : SpreadsOf(move.pod)) {
      const DomainCounts& counts = *spread.counts;
      const int32_t here = counts.At(move.from);
      const int32_t least = spread.Least();
      const int32_t allowed_skew = std::max(spread.max_skew, counts.Most() - least);
      // A move within a domain changes nothing. Any other takes one from here, and adds one there.
      NodeMask elsewhere = counts.topology().labelled();
      if (elsewhere.Has(move.from)) counts.topology().SetNodesInDomainOf(move.from, false, elsewhere);
      const int32_t least_after = spread.nodes.Has(move.from) ? std::min(least, here - 1) : least;
      const std::string reason =
          feasible.records_reasons() ? "would skew its spread over " + spread.key : std::string();
      if (counts.Most() - least_after > allowed_skew) {
        feasible.Reject(elsewhere, {reason});
        continue;
      }
      for (const DomainCounts::Level& level : counts.levels()) {
        if (level.count + 1 - least_after > spread.max_skew && level.count + 1 >= here)
          feasible.Reject(level.nodes & elsewhere, {reason});
      }
    }
  }

  void FilterDestinations(const Relocation& move, FeasibleNodes& feasible) override {
    const Spread& spread = *BrokenBy(move.pod);
    const std::string reason = "does not even out its spread over " + spread.key;
    feasible.Restrict(spread.nodes, {reason});
    for (const DomainCounts::Level& level : spread.counts->levels()) {
      if (level.count + 1 >= spread.counts->At(move.from)) feasible.Reject(level.nodes, {reason});
    }
  }

  // The most crowded domains give first, so that none gives a pod only to be sent one.
  void Prioritize(std::vector<PodId>& pods) override {
    FlatMap<std::tuple<const Spread*, Domain>, int32_t> taken;
    FlatMap<PodId, int32_t> crowd;
    for (const PodId pod : pods) {
      const Spread* spread = BrokenBy(pod);
      const NodeId node = *cluster().NodeOf(pod);
      crowd[pod] = spread->counts->At(node) - taken[{spread, spread->counts->topology().DomainOf(node)}]++;
    }
    std::ranges::stable_sort(pods, std::greater(), [&](PodId pod) { return crowd[pod]; });
  }

  void Reset(const UtilizationBounds& /*bounds*/) override { spreads_.clear(); }

 private:
  // One constraint, with the counts of the pods that it selects.
  struct Spread {
    std::string key;
    int32_t max_skew = 1;
    int32_t domains = 0;
    const DomainCounts* counts = nullptr;
    NodeMask nodes;  // Those whose domains count.

    int32_t Least() const { return counts->Least(domains); }
    int32_t SkewAt(NodeId node) const { return counts->At(node) - Least(); }
  };

  // For the constraints that count the pod itself.
  const std::vector<Spread>& SpreadsOf(PodId pod) {
    const PodClass& pod_class = cluster().ClassOf(pod);
    const auto [entry, is_new] = spreads_.try_emplace(pod_class.id);
    if (!is_new) return entry->second;
    for (const SpreadConstraint& constraint : pod_class.spec->spread) {
      if (!args_.Minds(constraint)) continue;
      const Selector selector = constraint.SelectorFor(pod_class.labels);
      if (selector.SelectsEverything() || !selector.Matches(pod_class.labels)) continue;
      const Topology& topology = cluster().nodes().TopologyOf(constraint.topology_key);
      NodeQuery nodes{.selector = pass().policy().nodes, .only_ready = true};
      if (constraint.honors_node_affinity) nodes.constraints = pod_class.spec->node_constraints;
      if (constraint.honors_taints) nodes.tolerations = pod_class.spec->tolerations;
      const DomainCounts& counts = cluster().counts().Matching({{{selector, {pod_class.ns}}}, true}, topology, nodes);
      entry->second.push_back({constraint.topology_key, constraint.max_skew, counts.domains(), &counts,
                               counts.nodes() & topology.labelled()});
    }
    return entry->second;
  }

  const Spread* BrokenBy(PodId pod) {
    if (cluster().pod(pod).spec->spread.empty()) return nullptr;
    const std::vector<Spread>& spreads = SpreadsOf(pod);
    const NodeId node = *cluster().NodeOf(pod);
    const auto broken =
        std::ranges::find_if(spreads, [&](const Spread& each) { return each.SkewAt(node) > each.max_skew; });
    return broken == spreads.end() ? nullptr : &*broken;
  }

  const TopologySpreadArgs& args_;
  FlatMap<ClassId, std::vector<Spread>> spreads_;
};

}  // namespace

std::unique_ptr<Goal> MakeGoal(const StrategyContext& context, const TopologySpreadArgs& args) {
  return std::make_unique<TopologySpreadGoal>(context, args);
}

}  // namespace stowage
