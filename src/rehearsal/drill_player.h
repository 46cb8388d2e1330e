#pragma once

#include "rehearsal/drain.h"
#include "rehearsal/drill.h"
#include "rehearsal/outage.h"

namespace stowage {

// Plays drills, as they are or with a fix.
class DrillPlayer {
 public:
  explicit DrillPlayer(Baseline& baseline) : baseline_(baseline), node_controller_(baseline.cluster()) {}

  Baseline& baseline() const { return baseline_; }
  // The amendment's edit is for the workloads in `edited`, and is taken to have been rolled out already.
  DrainOutcome Play(Rehearsal& rehearsal, const Drill& drill, const Amendment& amendment,
                    const std::vector<OwnerId>& edited = {}) const;

 private:
  Baseline& baseline_;
  NodeController node_controller_;
};

// A workload's running pods after a drill. A new pod that has come back to a drained node will go with it.
int32_t RunningAfter(const Drill& drill, const Rehearsal& rehearsal, OwnerId workload);

}  // namespace stowage
