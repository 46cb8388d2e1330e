#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/workload.h"

// The Job controller's rules.
namespace stowage {

// How many pods it keeps running now.
int32_t PodsWantedBy(const JobDetails& job);

struct JobFailure {
  bool only_its_index = false;  // The Job's other pods run on, and this one is not replaced.
  std::string reason;
};

// What evicting `pod` does to its Job, after `earlier` evictions that the Job's status does not show yet.
// Nothing if the pod is simply replaced.
std::optional<JobFailure> FailureByEviction(const Workload& job, const Pod& pod, int32_t earlier);

}  // namespace stowage
