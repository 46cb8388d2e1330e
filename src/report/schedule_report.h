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

  // The part of `added` that the change itself does not need.
  struct AddedForOldPods {
    int64_t nodes = 0;
    std::vector<std::string> pods;  // They were Pending before it, and are now placed.
  };

  std::optional<std::vector<AddedNodes>> added;  // What --add-nodes auto chose.
  AddedForOldPods added_for_old_pods;
  size_t refused_pods = 0;  // New pods that admission would refuse. They are scheduled all the same.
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

int64_t CountAddedNodes(const ScheduleOutcome& outcome);
// Sentences that the answer would mislead without. Each may be empty.
std::string RemarkOnAddedNodes(const ScheduleOutcome& outcome);
std::string RemarkOnRefusedPods(const ScheduleOutcome& outcome);

// The pods that a placement preempts, for people.
std::string DescribeVictims(const Cluster& cluster, const Placement& placement);

void ReportSchedule(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out);

}  // namespace stowage
