#pragma once

#include "rebalance/plan/plan.h"

namespace stowage {

// The search for the moves that serve one Goal. It lives for one plan, and is made before any move.
class Strategy {
 public:
  virtual ~Strategy() = default;

  // Starts a round: finds its work in the cluster as the plan has left it.
  virtual void FindCandidates() = 0;
  // Called for each wave of the round. Work that must wait stays for the next call.
  virtual void Propose() = 0;
  virtual void Report(Plan& /*plan*/) {}
};

}  // namespace stowage
