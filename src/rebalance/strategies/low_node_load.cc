#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/strategies/relief.h"
#include "rebalance/strategies/table.h"

namespace stowage {
namespace {

struct LoadArgs {
  UtilizationArgs utilization;
  EvictionOrder order = EvictionOrder::Standard(OrderKey::kExcess);
  std::vector<Selector> pods;  // A pod must match one. Empty for all.
  int64_t hot_passes = 5;
  bool node_fit = true;
  bool dry_run = false;
};

// Koordinator's LowNodeLoad: relief by the usage in NodeMetric objects, in Koordinator's eviction order.
class LowNodeLoad final : public Relief {
 public:
  LowNodeLoad(const Mandate& mandate, const LoadArgs& args) : Relief(mandate, args.utilization), args_(args) {}

 private:
  const EvictionOrder& Order() const override { return args_.order; }

  // A lone pass cannot wait to see whether a node stays hot.
  bool HasStayedHot(NodeId node) const {
    const auto& passes = draft().options().history.hot_passes;
    if (!passes) return true;
    const int64_t* earlier = FindOrNull(*passes, cluster().nodes().NameOf(node));
    return (earlier ? *earlier : 0) + 1 >= args_.hot_passes;
  }

  std::vector<NodeId> RankSources(const NodeMask& nodes) override {
    std::vector<std::pair<int64_t, NodeId>> scored;
    for (const NodeId node : nodes) {
      if (!HasStayedHot(node)) continue;
      ResourceList used;
      for (size_t i = 0; i < gauge().resources().size(); ++i) {
        used[gauge().resources()[i]] = QuantityOf(gauge().resources()[i], gauge().Used(node, i));
      }
      scored.emplace_back(-UsageScore(used, cluster().nodes()[node].allocatable, args_.order.weights), node);
    }
    std::ranges::sort(scored);
    std::vector<NodeId> ranked;
    ranked.reserve(scored.size());
    for (const auto& [score, node] : scored) ranked.push_back(node);
    return ranked;
  }

  std::optional<std::string> Exempts(PodId id) const override {
    const Pod& pod = cluster().pod(id);
    if (args_.dry_run) return "LowNodeLoad has dryRun set";
    if (EvictionCostOf(pod) == INT32_MAX) return "its eviction cost is the highest there is";
    const auto matches = [&](const Selector& selector) { return selector.Matches(pod.meta.labels); };
    if (!args_.pods.empty() && std::ranges::none_of(args_.pods, matches)) return "no entry of podSelectors matches it";
    return Relief::Exempts(id);
  }

  std::optional<std::string> WhyUnwelcome(PodId pod, const NodeMask& destinations) const override {
    NodeMask roomy = destinations;
    const std::optional<Amounts> share = gauge().ShareOf(pod);
    for (const NodeId node : destinations) {
      if (share && band().Overflow(node, &*share)) roomy.Remove(node);
    }
    if (!args_.node_fit || RoughlyFits(cluster(), pod, roomy)) return std::nullopt;
    return "it fits no underutilized node (nodeFit)";
  }

  const LoadArgs& args_;
};

int64_t DecodeAnomalyCondition(Field condition, int64_t fallback) {
  condition["consecutiveNormalities"].Int(0);
  condition["timeout"].AsDuration();
  return condition["consecutiveAbnormalities"].Int(1).value_or(fallback);
}

// Reads what a node pool may set for itself. The plugin's own args are such a pool, and give the others' defaults.
LoadArgs DecodePool(Field pool, Field plugin, LoadArgs args) {
  for (const char* key : {"prodLowThresholds", "prodHighThresholds"}) {
    if (pool[key]) pool[key].Reject("is not supported; use lowThresholds and highThresholds");
  }
  const Field bounds = pool["lowThresholds"] || pool["highThresholds"] ? pool : plugin;
  const Field highs = bounds["highThresholds"];
  args.utilization.thresholds =
      DecodeThresholds(bounds["lowThresholds"], &highs, pool["useDeviationThresholds"].Bool());
  args.utilization.meter.nodes = DecodeOptionalSelector(pool["nodeSelector"]);
  args.hot_passes = DecodeAnomalyCondition(pool["anomalyCondition"], args.hot_passes);
  if (pool["resourceWeights"]) args.order.weights = DecodeWeights(pool["resourceWeights"]);
  return args;
}

}  // namespace

std::vector<StrategyFactory> DecodeLowNodeLoad(Field args, MetricsSources& metrics) {
  const auto decode_selector = [](Field entry) {
    entry["name"].Text();
    return DecodeOptionalSelector(entry["selector"]);
  };
  const std::chrono::seconds freshness(args["nodeMetricExpirationSeconds"].Int32(1).value_or(180));
  LoadArgs shared{.utilization = {.meter = {.source = Meter::Source::kKoordinator, .freshness = freshness},
                                  .also_tracked = {kMemory},
                                  .spare_nodes = args["numberOfNodes"].Int(0).value_or(0),
                                  .scope = DecodeNamespaces(args["evictableNamespaces"])},
                  .pods = DecodeEach(args["podSelectors"], decode_selector),
                  .node_fit = args["nodeFit"].Bool(true),
                  .dry_run = args["dryRun"].Bool()};
  args["detectorCacheTimeout"].AsDuration();
  metrics.koordinator = true;

  std::vector<StrategyFactory> pools;
  const Field listed = args["nodePools"];
  if (args["lowThresholds"] || args["highThresholds"] || listed.Items().empty())
    shared = DecodePool(args, args, shared);
  if (listed.Items().empty()) pools.push_back(FactoryOf<LowNodeLoad>(shared));
  for (const Field pool : listed.Items()) {
    pool["name"].Text();
    pools.push_back(FactoryOf<LowNodeLoad>(DecodePool(pool, args, shared)));
  }
  if (args["paused"].Bool()) pools.clear();
  return pools;
}

}  // namespace stowage
