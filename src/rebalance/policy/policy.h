#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/policy/eviction_order.h"
#include "rebalance/policy/evictor.h"
#include "syntax/byte_source.h"

namespace stowage {

class Strategy;
struct Mandate;

// Makes a strategy, with the args that it was given, for one plan.
using StrategyFactory = std::function<std::unique_ptr<Strategy>(const Mandate&)>;

struct StrategyEntry {
  std::string_view name;
  bool balances = false;  // It runs after the deschedule plugins of all profiles.
  StrategyFactory make;
};

struct PolicyProfile {
  std::string name;
  EvictorRules evictor;
  std::optional<EvictionOrder> order;  // Absent leaves each strategy its own.
  std::vector<StrategyEntry> strategies;
};

struct EvictionCaps {
  std::optional<int64_t> total;
  std::optional<int64_t> per_node;
  std::optional<int64_t> per_namespace;
};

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

// A DeschedulerPolicy (descheduler/v1alpha2), with upstream's defaults.
struct Policy {
  Selector nodes;
  EvictionCaps caps;
  std::optional<int64_t> grace_period_seconds;
  bool reports_failed_evictions = false;
  MetricsSources metrics;
  std::vector<PolicyProfile> profiles;
  std::vector<std::string> warnings;
};

// Reads it bare or from its ConfigMap. Any key, plugin or resource that is not known is an error.
[[nodiscard]] Result<Policy> ReadPolicy(std::unique_ptr<ByteSource> bytes, std::string_view origin);
[[nodiscard]] Result<Policy> ReadPolicy(const std::string& path);

}  // namespace stowage
