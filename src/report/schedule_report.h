#pragma once

#include <array>

#include "controllers/autoscalers.h"
#include "explain/explanation.h"
#include "report/output.h"
#include "schedule/batch.h"

namespace stowage {

struct ScheduleOutcome {
  struct AddedNodes {
    std::string like;
    std::string pool;
    std::string zone;
    int64_t count = 0;
  };

  std::optional<std::vector<AddedNodes>> added;  // What --add-nodes auto chose.
  std::vector<ScaledWorkload> scaled;
  BatchResult batch;
  std::vector<std::string> unmanaged;     // Pods of drained nodes that no controller would make again.
  std::vector<Explanation> explanations;  // If asked for: one for each class of unschedulable pods.
  FlatSet<std::string> pending_before;  // Where the question is about a change: the pods that it did not make Pending.
  std::string pool_label;
  double load_seconds = 0;
  double decide_seconds = 0;
};

// The unschedulable pods that the question left so, and then those that were Pending before it.
std::array<std::vector<PodMessage>, 2> SplitUnschedulable(const Cluster& cluster, const ScheduleOutcome& outcome);

// The pods that a placement preempts, for people.
std::string DescribeVictims(const Cluster& cluster, const Placement& placement);

void ReportSchedule(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out);

}  // namespace stowage
