#pragma once

#include "explain/explanation.h"
#include "report/output.h"
#include "schedule/batch.h"

namespace stowage {

struct ScheduleOutcome {
  BatchResult batch;
  std::vector<std::string> unmanaged;     // Pods of drained nodes that no controller would make again.
  std::vector<Explanation> explanations;  // If asked for: one for each class of unschedulable pods.
  double load_seconds = 0;
  double decide_seconds = 0;
};

// The pods that a placement preempts, for people.
std::string DescribeVictims(const Cluster& cluster, const Placement& placement);

void ReportSchedule(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out);

}  // namespace stowage
