#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/policy/eviction_order.h"
#include "rebalance/policy/evictor.h"
#include "rebalance/policy/strategy_args.h"
#include "syntax/byte_source.h"

namespace stowage {

struct StrategyEntry {
  std::string_view name;
  bool balances = false;  // It runs after the deschedule plugins of all profiles.
  StrategyArgs args;
};

struct PolicyProfile {
  std::string name;
  EvictorRules evictor;
  std::optional<EvictionOrder> order;  // Absent leaves each strategy its own.
  bool waits_for_autoscaler = false;   // A pod may go although its replacement fits no node yet.
  std::vector<StrategyEntry> strategies;
};

struct EvictionCaps {
  std::optional<int64_t> total;
  std::optional<int64_t> per_node;
  std::optional<int64_t> per_namespace;
};

// A DeschedulerPolicy (descheduler/v1alpha2), with upstream's defaults.
struct Policy {
  Selector nodes;
  EvictionCaps caps;
  std::optional<int64_t> grace_period_seconds;
  bool reports_failed_evictions = false;
  bool dry_run = false;  // Helm values and Koordinator's config can say so.
  MetricsSources metrics;
  std::vector<PolicyProfile> profiles;
  std::vector<std::string> warnings;
  std::string source;  // JSON from which ReadPolicy makes it again. It has nothing else of the file.

  // If so, the cluster must be read with Features::keeps_pod_conditions.
  bool ReadsPodConditions() const;
};

// Reads any form that FindPolicyDocument finds. Any key, plugin or resource that is not known is an error.
[[nodiscard]] Result<Policy> ReadPolicy(std::unique_ptr<ByteSource> bytes, std::string_view origin);
[[nodiscard]] Result<Policy> ReadPolicy(const std::string& path);

}  // namespace stowage
