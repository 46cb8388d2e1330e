#pragma once

#include "live/metrics.h"

// kube-scheduler's names and buckets, so that its dashboards keep working.
namespace stowage::scheduling_metrics {

inline constexpr Metric kAttempts{"scheduler_schedule_attempts_total", "Attempts to schedule a pod, by result."};
inline constexpr Metric kAttemptSeconds{"scheduler_scheduling_attempt_duration_seconds",
                                        "Time for one attempt, its bind included.", 0.001, 15};
inline constexpr Metric kDecisionSeconds{"scheduler_scheduling_algorithm_duration_seconds",
                                         "Time to choose a node, or to find that there is none.", 0.001, 15};
inline constexpr Metric kPodSeconds{"scheduler_pod_scheduling_sli_duration_seconds",
                                    "Time from when a pod could first be tried until it was bound.", 0.01, 20};
inline constexpr Metric kPodAttempts{"scheduler_pod_scheduling_attempts", "Attempts that a bound pod needed.", 1, 5};
inline constexpr Metric kPending{"scheduler_pending_pods", "Pods that wait for a node, by queue."};
inline constexpr Metric kIncoming{"scheduler_queue_incoming_pods_total", "Pods that were added to each queue."};
inline constexpr Metric kPreemptions{"scheduler_preemption_attempts_total", "Preemptions that were begun."};
inline constexpr Metric kVictims{"scheduler_preemption_victims", "Victims of each preemption.", 1, 7};
inline constexpr Metric kCacheSize{"scheduler_cache_size", "Nodes, and pods whose bind is not yet confirmed."};

}  // namespace stowage::scheduling_metrics
