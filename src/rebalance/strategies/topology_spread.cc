#include <algorithm>

#include "base/text.h"
#include "cluster/pod_counts.h"
#include "rebalance/strategies/pod_by_pod.h"
#include "rebalance/strategies/spread_rule.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

struct SpreadArgs {
  PodScope scope;
  bool hard = true;
  bool soft = false;
  bool needs_fit = true;

  bool Minds(const SpreadConstraint& constraint) const { return constraint.hard ? hard : soft; }
};

// Evens out each constraint on its own, as upstream does.
class UnverifiedSpread final : public PodByPod {
 public:
  UnverifiedSpread(const Mandate& mandate, const SpreadArgs& args)
      : PodByPod(mandate, args.scope, Purpose::kRelocates), args_(args) {}

  void Look() override {
    FlatMap<std::string, std::vector<SpreadRule>> seen;  // By selector.
    for (const PodClass& each : cluster().classes().all()) {
      if (each.placed.empty() || !Covers(each.placed[0].pod)) continue;
      for (const SpreadConstraint& constraint : each.spec->spread) {
        if (!args_.Minds(constraint)) continue;
        SpreadRule rule = SpreadRule::Of(draft(), each, constraint);
        std::vector<SpreadRule>& alike = seen[rule.selector.ToString()];
        if (Contains(alike, rule)) continue;
        for (const PodId pod : PickToEvenOut(mandate(), rule, args_.needs_fit)) picked_.emplace(pod, rule.topology_key);
        alike.push_back(std::move(rule));
      }
    }
    PodByPod::Look();
  }

 private:
  std::optional<std::string> Charge(PodId pod) override {
    const std::string* key = FindOrNull(picked_, pod);
    return key ? std::optional("skews the spread over " + *key) : std::nullopt;
  }

  const SpreadArgs& args_;
  FlatMap<PodId, std::string> picked_;
};

// Moves a pod out of a crowded domain only if that helps one of its constraints and harms none of the others.
class VerifiedSpread final : public PodByPod {
 public:
  VerifiedSpread(const Mandate& mandate, const SpreadArgs& args)
      : PodByPod(mandate, args.scope, Purpose::kRelocates), args_(args) {}

  void Guard(PodId pod, FeasibleNodes& feasible) override {
    if (!Covers(pod)) return;
    for (const Tally& tally : TalliesOf(pod)) {
      const int32_t here = tally.counts->At(HomeOf(pod));
      const int32_t least = tally.Least();
      const int32_t allowed_skew = std::max(tally.max_skew, tally.counts->Most() - least);
      // A move within a domain changes nothing. Any other takes one from here, and adds one there.
      NodeMask elsewhere = tally.counts->topology().labelled();
      if (elsewhere.Has(HomeOf(pod)))
        tally.counts->topology().RemoveNodesOf(tally.counts->topology().DomainOf(HomeOf(pod)), elsewhere);
      const int32_t least_after = tally.nodes.Has(HomeOf(pod)) ? std::min(least, here - 1) : least;
      const std::string reason = feasible.records_reasons() ? "would skew its spread over " + tally.key : std::string();
      if (tally.counts->Most() - least_after > allowed_skew) {
        feasible.Reject(elsewhere, {reason});
        continue;
      }
      for (const DomainCounts::Level& level : tally.counts->levels()) {
        if (level.count + 1 - least_after > tally.max_skew && level.count + 1 >= here)
          feasible.Reject(level.nodes & elsewhere, {reason});
      }
    }
  }

 private:
  struct Tally {
    std::string key;
    int32_t max_skew = 1;
    int32_t domains = 0;
    const DomainCounts* counts = nullptr;
    NodeMask nodes;

    int32_t Least() const { return counts->Least(domains); }
    bool IsCrowded(NodeId node) const { return counts->At(node) - Least() > max_skew; }
  };

  // For the constraints that count the pod itself.
  const std::vector<Tally>& TalliesOf(PodId pod) {
    const PodClass& pod_class = cluster().ClassOf(pod);
    const auto [entry, is_new] = tallies_.try_emplace(pod_class.id);
    if (!is_new) return entry->second;
    for (const SpreadConstraint& constraint : pod_class.spec->spread) {
      if (!args_.Minds(constraint)) continue;
      const SpreadRule rule = SpreadRule::Of(draft(), pod_class, constraint);
      if (rule.selector.SelectsEverything() || !rule.selector.Matches(pod_class.labels)) continue;
      const Topology& topology = cluster().nodes().TopologyOf(rule.topology_key);
      NodeQuery counted{.selector = draft().policy().nodes, .only_ready = true};
      if (constraint.honors_node_affinity) counted.constraints = pod_class.spec->node_constraints;
      if (constraint.honors_taints) counted.tolerations = pod_class.spec->tolerations;
      entry->second.push_back(
          {rule.topology_key, rule.max_skew, static_cast<int32_t>(topology.CountDomainsIn(rule.nodes)),
           &cluster().counts().Matching({{{rule.selector, {rule.ns}}}, true}, topology, counted), rule.nodes});
    }
    return entry->second;
  }

  const Tally* BrokenBy(PodId pod) {
    if (cluster().pod(pod).spec->spread.empty()) return nullptr;
    const std::vector<Tally>& tallies = TalliesOf(pod);
    const auto broken = std::ranges::find_if(tallies, [&](const Tally& each) { return each.IsCrowded(HomeOf(pod)); });
    return broken == tallies.end() ? nullptr : &*broken;
  }

  std::optional<std::string> Charge(PodId pod) override {
    const Tally* tally = BrokenBy(pod);
    if (!tally) return std::nullopt;
    return fmt::format("skew {} over {}, above maxSkew {}", tally->counts->At(HomeOf(pod)) - tally->Least(), tally->key,
                       tally->max_skew);
  }

  void Aim(PodId pod, FeasibleNodes& feasible) override {
    const Tally& tally = *BrokenBy(pod);
    const std::string reason = "does not even out its spread over " + tally.key;
    feasible.Restrict(tally.nodes, {reason});
    for (const DomainCounts::Level& level : tally.counts->levels()) {
      if (level.count + 1 >= tally.counts->At(HomeOf(pod))) feasible.Reject(level.nodes, {reason});
    }
  }

  // The most crowded domains give first, so that none gives a pod only to be sent one.
  void Prioritize(std::vector<PodId>& pods) override {
    FlatMap<std::tuple<const Tally*, Domain>, int32_t> taken;
    FlatMap<PodId, int32_t> crowd;
    for (const PodId pod : pods) {
      const Tally* tally = BrokenBy(pod);
      crowd[pod] = tally->counts->At(HomeOf(pod)) - taken[{tally, tally->counts->topology().DomainOf(HomeOf(pod))}]++;
    }
    std::ranges::stable_sort(pods, std::greater(), [&](PodId pod) { return crowd[pod]; });
  }

  const SpreadArgs& args_;
  FlatMap<ClassId, std::vector<Tally>> tallies_;
};

}  // namespace

std::vector<StrategyFactory> DecodeTopologySpread(Field args, MetricsSources& /*metrics*/) {
  const std::vector<std::string> kinds = DecodeNames(args["constraints"], {"DoNotSchedule", "ScheduleAnyway"});
  SpreadArgs decoded{.scope = DecodePodScope(args),
                     .hard = kinds.empty() || Contains(kinds, "DoNotSchedule"),
                     .soft = Contains(kinds, "ScheduleAnyway"),
                     .needs_fit = args["topologyBalanceNodeFit"].Bool(true)};
  return {[decoded = std::move(decoded)](const Mandate& mandate) -> std::unique_ptr<Strategy> {
    if (mandate.draft.verifies()) return std::make_unique<VerifiedSpread>(mandate, decoded);
    return std::make_unique<UnverifiedSpread>(mandate, decoded);
  }};
}

}  // namespace stowage
