#pragma once

#include "rehearsal/drill_player.h"

namespace stowage {

// A drill's result, with what is needed to try fixes for it later.
struct DrillFindings {
  struct Stuck {
    OwnerId workload{};
    Obstacle::Kind obstacle = Obstacle::Kind::kNone;
    const Workload* template_holder = nullptr;
  };

  DrillResult result;
  FlatMap<std::string, Stuck> troubles;  // By kind and name.
};

// Fills in the fixes for the short workloads and the blocked pods.
void FindDrillRemedies(const DrillPlayer& player, const Drill& drill, DrillFindings& findings, Effort& effort);

}  // namespace stowage
