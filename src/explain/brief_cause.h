#pragma once

#include <optional>
#include <string>

#include "schedule/scheduler.h"

namespace stowage {

// Where a request is larger than every node that the pod may use, so that no eviction could help: "it asks for 12 cpu,
// and the largest node that it may use has 7910m".
std::optional<std::string> WhyTooLarge(const Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis);

// The main reason why a pod fits nowhere, short enough for a cell of a table. It passes over the nodes that the pod was
// never meant for, which fill most of kube-scheduler's message.
std::string BriefCause(Scheduler& scheduler, PodId pod, const Diagnosis& diagnosis);

}  // namespace stowage
