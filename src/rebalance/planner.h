#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "decode/scheduler_config.h"
#include "rebalance/plan.h"
#include "rebalance/policy/policy.h"
#include "rebalance/verifier.h"

namespace stowage {

using NameSet = std::set<std::string, std::less<>>;

// What a live rebalancer knows that the cluster does not show. It is all empty for a dump.
struct History {
  // The evictions of the pass that is under way, each with the node where its replacement really landed.
  std::vector<Move> made;
  // The nodes that earlier passes took pods from or sent pods to, not long ago.
  NameSet drained;
  NameSet filled;
  // Why each of these workloads or pods is left alone for now.
  std::map<std::string, std::string, std::less<>> resting;
  // For how many passes in a row each node was overutilized. Absent where there is only one pass.
  std::optional<std::map<std::string, int64_t, std::less<>>> hot_passes;
};

// From 0 to 1, by query and node.
using PrometheusSamples = std::map<std::string, std::map<std::string, double, std::less<>>, std::less<>>;

struct PlanOptions {
  PlanMode mode = PlanMode::kPredicted;
  Time now;
  SamplePercents samples;
  PrometheusSamples prometheus;
  History history;
};

SamplePercents SamplePercentsOf(const SchedulerConfig& config);

// Plans until no strategy has a move left. The cluster is left as it was.
[[nodiscard]] Result<Plan> PlanRebalance(Scheduler& scheduler, const Policy& policy, const PlanOptions& options);

struct Confirmation {
  std::string refusal;                // Empty if the move still stands.
  bool may_pass = false;              // The refusal may end by itself, as replicas become ready.
  std::string to;                     // Where it is now expected to land.
  std::vector<std::string> landings;  // Every node that the scheduler may pick.
};

// Judges one move of a plan again, on the cluster as it now is. `later` are the moves that are to follow it.
[[nodiscard]] Result<Confirmation> ConfirmMove(Scheduler& scheduler, const Policy& policy, const PlanOptions& options,
                                               const Move& move, std::span<const Move> later);

}  // namespace stowage
