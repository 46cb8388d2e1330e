#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/policy/policy_fields.h"

namespace stowage {

// Selects a pod by one of its conditions. Empty text matches any.
struct ConditionFilter {
  std::string type;
  std::string status;
  std::string reason;
  std::optional<int64_t> least_age;  // Seconds since the last transition.

  bool Matches(const PodCondition& condition, Time now) const;
};

// The args of the strategies that remove a pod for a fault of its own, wherever it runs.
struct RemovalArgs {
  enum class Fault { kRestarts, kFailure, kAge };

  Fault fault = Fault::kAge;
  PodScope scope;
  bool with_init = false;
  bool with_ephemeral = false;
  std::optional<int64_t> limit;     // Restarts, or seconds of life. Only PodLifeTime may have none.
  std::vector<std::string> states;  // Phases and reasons. Empty for any.
  std::vector<int32_t> exit_codes;
  std::vector<ConditionFilter> conditions;
  std::vector<std::string> included_kinds;
  std::vector<std::string> excluded_kinds;

  std::optional<std::string> EvictionReason(const Pod& pod, Time now) const;
  // Puts the worst first, among pods that come by node.
  void Prioritize(const Cluster& cluster, Time now, std::vector<PodId>& pods) const;
};

RemovalArgs DecodeTooManyRestarts(Field args);
RemovalArgs DecodeFailedPods(Field args);
RemovalArgs DecodePodLifeTime(Field args);

}  // namespace stowage
