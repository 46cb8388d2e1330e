#pragma once

#include <string>

#include "schedule/scheduler.h"

namespace stowage {

// What follows the first sentence of FailedScheduling: "preemption: ...", in kube-scheduler's words. Empty where that
// says nothing. `decision` is anything but kFits.
std::string PreemptionMessage(Scheduler& scheduler, PodId pod, const Decision& decision, const Diagnosis& diagnosis);

}  // namespace stowage
