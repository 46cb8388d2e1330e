#pragma once

#include <map>
#include <string>
#include <vector>

#include "rebalance/plan/pass_result.h"
#include "rebalance/saved/earlier_moves.h"
#include "rebalance/saved/saved_plan.h"
#include "schedule/scheduler.h"

namespace stowage {

// What is left of a saved plan on the cluster as it now is.
struct ResumedPlan {
  Plan plan;  // Its moves lack their bounds, and are still to be judged one by one.
  std::vector<MoveResult> skipped;
  std::map<std::string, std::string> held;  // The nodes to free that no longer can be, each with the reason.
  EarlierMoves earlier;
};

// What became of a saved plan.
struct AppliedPlan {
  struct Node {
    std::string name;
    std::string held_by;  // Empty if it was emptied.
  };

  PassResult pass;
  std::vector<Node> nodes;  // Those to free.
  std::vector<std::string> uncordoned;
  std::map<std::string, std::string> without_room;  // The pods that it has failed to make room for, with the reason.
};

// `policy` is the plan's own. Fails for the plan of another cluster.
[[nodiscard]] Result<ResumedPlan> ResumePlan(const SavedPlan& saved, Scheduler& scheduler, const Policy& policy,
                                             Time now);

}  // namespace stowage
