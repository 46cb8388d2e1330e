#pragma once

#include <string_view>

#include "framework/feasible_nodes.h"
#include "rebalance/plan.h"
#include "rebalance/policy/policy.h"

namespace stowage {

class Draft;

// What a strategy works with. All of it outlives the strategy.
struct Mandate {
  Draft& draft;
  std::string_view strategy;
  const PolicyProfile& profile;
  const Evictor& evictor;
};

// Proposes pods to a Draft, which decides whether they move. A strategy lives for one plan, and is made before any
// move.
class Strategy {
 public:
  explicit Strategy(const Mandate& mandate) : mandate_(mandate) {}
  virtual ~Strategy() = default;

  const Mandate& mandate() const { return mandate_; }

  // Starts a round: finds its work in the cluster as the draft has left it.
  virtual void Look() = 0;
  // Called for each wave of the round. Work that must wait stays for the next call.
  virtual void Propose() = 0;
  // Drops the landings that this strategy would want to undo. Every strategy is asked about every move.
  // Each reason completes "node-1, which ...".
  virtual void Guard(PodId /*pod*/, FeasibleNodes& /*sieve*/) {}
  virtual void Report(Plan& /*plan*/) {}

 private:
  Mandate mandate_;
};

}  // namespace stowage
