#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/time.h"
#include "rebalance/plan/plan.h"

namespace stowage {

class Engine;

using NameSet = std::set<std::string, std::less<>>;

// What a live rebalancer knows that the cluster does not show. It is all empty for a dump.
struct RecentActivity {
  // The evictions of the pass that is under way, each with the node where its replacement really landed.
  std::vector<Move> made;
  // The nodes that earlier passes took pods from or sent pods to, not long ago.
  NameSet drained;
  NameSet filled;
  // Why each of these workloads or pods is left alone for now.
  std::map<std::string, std::string, std::less<>> backed_off;
  // For how many passes in a row each node was overutilized. Absent where there is only one pass.
  std::optional<std::map<std::string, int64_t, std::less<>>> hot_passes;
};

// percentageOfNodesToScore by scheduler name, where it is set.
using SamplePercents = FlatMap<std::string, int32_t>;

// From 0 to 1, by query and node.
using PrometheusSamples = std::map<std::string, std::map<std::string, double, std::less<>>, std::less<>>;

// For the strategies that search.
struct SearchOptions {
  size_t threads = 1;
  uint64_t seed = 0;
  std::stop_token interrupt;  // It ends the search, and the plan is then the best so far.
  // Hears how much of the limit is used, from 0 to 1, and of the best plan so far.
  std::function<void(double progress, std::string_view best)> on_progress;
  const Engine* engine = nullptr;  // The one that is planned on. Outages are played on copies of it.
};

struct PlanOptions {
  PlanMode mode = PlanMode::kPredicted;
  Time now;
  SamplePercents samples;
  PrometheusSamples prometheus;
  std::optional<Time> prometheus_asked;  // Absent stands for `now`.
  // For a dump whose time is not given: NodeMetrics and PodMetrics are aged against the newest, and not against `now`.
  bool dates_by_newest_sample = false;
  RecentActivity recent;
  std::stop_token stop;  // Planning fails soon after a stop is requested.
  SearchOptions search;
};

}  // namespace stowage
