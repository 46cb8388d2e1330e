#pragma once

#include <memory>
#include <vector>

#include "rebalance/plan/goal.h"

namespace stowage {

// A goal that judges each pod on its own. Its strategy proposes every pod that has an EvictionReason, and asks for the
// reason again just before, since an earlier move may have ended it.
class PerPodGoal : public Goal {
 public:
  using Goal::Goal;

  std::unique_ptr<Strategy> MakeStrategy(MovePlanner& planner) final;
  // Reorders pods that come by node and then in the descheduler's order. It is not asked where the policy gives an
  // order.
  virtual void Prioritize(std::vector<PodId>& /*pods*/) {}
};

}  // namespace stowage
