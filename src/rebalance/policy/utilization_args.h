#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/policy/policy_fields.h"

namespace stowage {

// The one resource of a Prometheus query, in whole percent.
inline constexpr std::string_view kMetricResource = "MetricResource";

struct PrometheusProvider {
  std::string url;
  std::string secret_namespace;  // Both are empty where no token is named.
  std::string secret_name;
};

// Where measured usage comes from, and what the strategies ask of it.
struct MetricsSources {
  bool kubernetes = false;
  bool koordinator = false;
  std::optional<PrometheusProvider> prometheus;
  std::vector<std::string> prometheus_queries;
};

// Where a strategy reads what nodes use.
struct UsageSource {
  enum class Kind { kRequests, kMetricsApi, kPrometheus, kKoordinator };

  Kind kind = Kind::kRequests;
  std::string query;                    // For Prometheus.
  std::chrono::seconds freshness{180};  // Older samples do not count.
  Selector nodes;                       // For a pool of nodes.
  bool only_prod = false;               // For Koordinator: only koord-prod pods count.
};

// A utilization strategy's thresholds, in percent.
struct Thresholds {
  std::vector<std::string> resources;  // The named ones, which alone classify nodes.
  std::vector<double> lower;
  std::vector<double> upper;  // Empty where there is no target.
  bool from_mean = false;     // They are distances from the mean.
};

// What Koordinator's LowNodeLoad adds to LowNodeUtilization.
struct NodeLoadArgs {
  std::vector<Selector> pods;  // A pod must match one. Empty for all.
  int64_t hot_passes = 5;
  bool node_fit = true;
  bool dry_run = false;
  std::string pool;  // Empty for the plugin's own thresholds.
};

struct UtilizationArgs {
  Thresholds thresholds;
  UsageSource source;
  std::vector<std::string_view> also_tracked;  // Resources that do not classify a node, but count toward its size.
  int64_t spare_nodes = 0;                     // numberOfNodes
  PodScope scope;
  std::optional<int64_t> node_limit;
  EvictionOrder order = EvictionOrder::Descheduler();
  bool only_named_resources = false;  // Pods that request none of them may stay.
  std::optional<NodeLoadArgs> load;

  // Tells apart the strategies of one plugin: "pool gpu, prod pods". Empty for most.
  std::string Subject() const;
  // Why these args leave the pod alone, or nothing.
  std::optional<std::string> WhyExempt(const Pod& pod) const;
  // Whether a node counts as empty with this pod on it.
  bool MayStay(const Pod& pod) const;
};

struct LowNodeUtilizationArgs : UtilizationArgs {};
struct HighNodeUtilizationArgs : UtilizationArgs {};

// Those that take `metrics` note there what they need measured.
LowNodeUtilizationArgs DecodeLowNodeUtilization(Field args, MetricsSources& metrics);
HighNodeUtilizationArgs DecodeHighNodeUtilization(Field args);
// One for each node pool, and one more for each pool that has prod thresholds.
std::vector<LowNodeUtilizationArgs> DecodeLowNodeLoad(Field args, MetricsSources& metrics);

}  // namespace stowage
