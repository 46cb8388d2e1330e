#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schedule/gangs/gang_scheduler.h"

namespace stowage {

// What would become of a gang's pending members, judged together against the cluster as it is.
struct GangVerdict {
  struct Landing {
    NodeId node{};
    AllocationPtr allocation;
  };

  std::string title;
  int32_t minimum = 0;
  int32_t fitting = 0;               // The members that are placed, or fit in free room.
  std::optional<std::string> waits;  // Why it is not tried. If set, nothing below is.

  std::map<PodId, Landing> landings;
  GangPlacement placement;
  std::string message;                // Why free room does not take them all. Empty if it does.
  std::vector<std::string> remedies;  // Any one of them lets a gang start that does not.
};

// Leaves the cluster as it was.
GangVerdict JudgeGang(Scheduler& scheduler, const Gang& gang);

// By Gang::Key, so that explaining all of a gang's pods judges it once. It is good until the cluster changes.
using GangVerdicts = std::map<std::string, std::shared_ptr<const GangVerdict>>;

}  // namespace stowage
