#include "rebalance/policy/utilization_args.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {
namespace {

std::map<std::string, double> DecodePercents(Field map, bool from_prometheus) {
  std::map<std::string, double> percents;
  for (const Field entry : map.Members()) {
    if (from_prometheus != (entry.key() == kMetricResource)) {
      entry.Reject("{} is the one resource of the Prometheus source, and has no meaning for another", kMetricResource);
    } else if (const auto fault = FaultInResourceName(entry.key()); fault && !from_prometheus) {
      entry.Reject("{}", *fault);
    }
    const double percent = entry.Required().Number().value_or(0);
    if (!(percent >= 0 && percent <= 100)) entry.Reject("{} is not a percentage; use 0 to 100", percent);
    percents.emplace(entry.key(), percent);
  }
  if (percents.empty()) map.Reject("names no resource; write, say, {{cpu: 20, memory: 20}}");
  return percents;
}

// Reads two maps of resource to percent. `upper` is null for a strategy with no target.
Thresholds DecodeThresholds(Field lower, const Field* upper, bool from_mean, bool from_prometheus) {
  Thresholds thresholds{.from_mean = from_mean};
  const std::map<std::string, double> lows = DecodePercents(lower, from_prometheus);
  std::map<std::string, double> highs;
  if (upper) highs = DecodePercents(*upper, from_prometheus);
  for (const auto& [name, low] : lows) {
    thresholds.resources.push_back(name);
    thresholds.lower.push_back(low);
    if (!upper) continue;
    if (!highs.contains(name)) upper->Reject("lacks {}; name the same resources as {}", name, lower.key());
    if (!from_mean && low > highs[name])
      lower.Reject("{} is {}; use at most its {} ({})", name, low, upper->key(), highs[name]);
    thresholds.upper.push_back(highs[name]);
  }
  for (const auto& [name, high] : highs) {
    if (!lows.contains(name)) lower.Reject("lacks {}; name the same resources as {}", name, upper->key());
  }
  return thresholds;
}

UsageSource DecodeUsageSource(Field field, MetricsSources& metrics) {
  if (!field) return {};
  const std::optional<size_t> source = field["source"].OneOf({"KubernetesMetrics", "Prometheus"});
  const bool old_spelling = field["metricsServer"].Bool();
  if (source && old_spelling) field["metricsServer"].Reject("is the old spelling of source; keep only source");
  if (source == 1U) {
    if (!metrics.prometheus) field.Reject("needs a Prometheus entry in metricsProviders; add one");
    const std::string query = field["prometheus"]["query"].Required().String();
    if (!Contains(metrics.prometheus_queries, query)) metrics.prometheus_queries.push_back(query);
    return {.kind = UsageSource::Kind::kPrometheus, .query = query};
  }
  if (field["prometheus"]) field["prometheus"].Reject("is read only with \"source: Prometheus\"; add that");
  if (!source && !old_spelling) return {};
  if (!metrics.kubernetes)
    field.Reject("needs \"metricsProviders: [{{source: KubernetesMetrics}}]\" in the policy; add that");
  return {.kind = UsageSource::Kind::kMetricsApi};
}

// What LowNodeUtilization and HighNodeUtilization both take, but for the thresholds.
void DecodeUtilization(Field args, UtilizationArgs& decoded) {
  const Field namespaces = args["evictableNamespaces"];
  if (!namespaces["include"].Items().empty()) namespaces["include"].Reject("is not supported here; use exclude");
  decoded.also_tracked = {kCpu, kMemory, kPods};
  decoded.spare_nodes = args["numberOfNodes"].Int(0).value_or(0);
  decoded.scope = {.excluded = namespaces["exclude"].Strings()};
}

// Reads what a node pool may set for itself, which the plugin's own args may too.
LowNodeUtilizationArgs DecodeNodePool(Field pool, LowNodeUtilizationArgs args) {
  args.thresholds.from_mean = pool["useDeviationThresholds"].Bool();
  args.source.nodes = DecodeOptionalSelector(pool["nodeSelector"]);
  const Field anomaly = pool["anomalyCondition"];
  anomaly["consecutiveNormalities"].Int(0);
  anomaly["timeout"].AsDuration();
  args.load->hot_passes = anomaly["consecutiveAbnormalities"].Int(1).value_or(args.load->hot_passes);
  if (pool["resourceWeights"]) args.order.weights = DecodeWeights(pool["resourceWeights"]);
  return args;
}

// Adds a strategy for each pair of thresholds that the pool has, and returns whether it has any. A pool takes each map
// that it lacks from the plugin.
bool AddPoolStrategies(Field pool, Field plugin, LowNodeUtilizationArgs args,
                       std::vector<LowNodeUtilizationArgs>& strategies) {
  const size_t before = strategies.size();
  const auto map = [&](std::string_view key) { return pool[key] || !plugin[key] ? pool[key] : plugin[key]; };
  for (const bool prod : {false, true}) {
    const Field lows = map(prod ? "prodLowThresholds" : "lowThresholds");
    const Field highs = map(prod ? "prodHighThresholds" : "highThresholds");
    if (lows.Members().empty() && highs.Members().empty()) continue;
    args.thresholds = DecodeThresholds(lows, &highs, args.thresholds.from_mean, false);
    args.source.only_prod = prod;
    strategies.push_back(args);
  }
  return strategies.size() > before;
}

}  // namespace

std::string UtilizationArgs::Subject() const {
  std::vector<std::string> parts;
  if (load && !load->pool.empty()) parts.push_back("pool " + load->pool);
  if (source.only_prod) parts.emplace_back("prod pods");
  return Join(parts, ", ");
}

std::optional<std::string> UtilizationArgs::WhyExempt(const Pod& pod) const {
  if (MayStay(pod)) return "it requests none of the resources in thresholds (OnlyThresholdingResources)";
  if (load) {
    if (load->dry_run) return "LowNodeLoad has dryRun set";
    if (source.only_prod && KoordPriorityOf(pod) != KoordPriority::kProd) return "it is not a prod pod";
    if (EvictionCostOf(pod) == INT32_MAX) return "its eviction cost is the highest there is";
    const auto matches = [&](const Selector& selector) { return selector.Matches(pod.meta.labels); };
    if (!load->pods.empty() && std::ranges::none_of(load->pods, matches)) return "no entry of podSelectors matches it";
  }
  if (!scope.Covers(pod)) return "evictableNamespaces leaves out its namespace";
  return std::nullopt;
}

bool UtilizationArgs::MayStay(const Pod& pod) const {
  if (!only_named_resources) return false;
  const ResourceList requests = PodRequests(*pod.spec);
  return std::ranges::none_of(thresholds.resources, [&](const std::string& name) { return requests.Has(name); });
}

LowNodeUtilizationArgs DecodeLowNodeUtilization(Field args, MetricsSources& metrics) {
  LowNodeUtilizationArgs decoded;
  DecodeUtilization(args, decoded);
  decoded.source = DecodeUsageSource(args["metricsUtilization"], metrics);
  decoded.node_limit = args["evictionLimits"]["node"].Int(0);
  const bool from_prometheus = decoded.source.kind == UsageSource::Kind::kPrometheus;
  if (from_prometheus) decoded.also_tracked.clear();
  const Field targets = args["targetThresholds"];
  decoded.thresholds =
      DecodeThresholds(args["thresholds"], &targets, args["useDeviationThresholds"].Bool(), from_prometheus);
  for (const std::string& name : decoded.thresholds.resources) {
    if (decoded.source.kind == UsageSource::Kind::kMetricsApi && !Contains(decoded.also_tracked, name)) {
      args["thresholds"].Reject("metrics.k8s.io does not measure {}; use cpu, memory or pods", name);
    }
  }
  return decoded;
}

HighNodeUtilizationArgs DecodeHighNodeUtilization(Field args) {
  HighNodeUtilizationArgs decoded;
  DecodeUtilization(args, decoded);
  decoded.only_named_resources = !DecodeNames(args["evictionModes"], {"OnlyThresholdingResources"}).empty();
  decoded.thresholds = DecodeThresholds(args["thresholds"], nullptr, false, false);
  return decoded;
}

std::vector<LowNodeUtilizationArgs> DecodeLowNodeLoad(Field args, MetricsSources& metrics) {
  const auto decode_selector = [](Field entry) {
    entry["name"].Text();
    return DecodeOptionalSelector(entry["selector"]);
  };
  const std::chrono::seconds freshness(args["nodeMetricExpirationSeconds"].Int32(1).value_or(180));
  LowNodeUtilizationArgs shared;
  shared.source = {.kind = UsageSource::Kind::kKoordinator, .freshness = freshness};
  shared.also_tracked = {kMemory};
  shared.spare_nodes = args["numberOfNodes"].Int(0).value_or(0);
  shared.scope = DecodeNamespaces(args["evictableNamespaces"]);
  shared.order = EvictionOrder::Standard(OrderKey::kExcess);
  shared.load = NodeLoadArgs{.pods = DecodeEach(args["podSelectors"], decode_selector),
                             .node_fit = args["nodeFit"].Bool(true),
                             .dry_run = args["dryRun"].Bool()};
  args["detectorCacheTimeout"].AsDuration();
  metrics.koordinator = true;

  std::vector<LowNodeUtilizationArgs> pools;
  const Field listed = args["nodePools"];
  const auto demand_thresholds = [](Field pool) { DecodePercents(pool["lowThresholds"], false); };
  shared = DecodeNodePool(args, shared);
  if (!AddPoolStrategies(args, args, shared, pools) && listed.Items().empty()) demand_thresholds(args);
  for (const Field pool : listed.Items()) {
    shared.load->pool = pool["name"].String();
    if (!AddPoolStrategies(pool, args, DecodeNodePool(pool, shared), pools)) demand_thresholds(pool);
  }
  if (args["paused"].Bool()) pools.clear();
  return pools;
}

}  // namespace stowage
