#pragma once

#include <span>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// A node's pods from least to most important, with what preemption reads of each laid out flat.
struct VictimLadder {
  struct Rung {
    PodId pod{};
    int32_t priority = 0;
    Time started;  // A pod that has not started counts as the youngest.
    int64_t cpu = 0;
    int64_t memory = 0;
    const Demand* demand = nullptr;
    uint32_t first_budget = 0;  // Its span of `charges`.
    uint32_t budget_count = 0;

    int64_t AmountOf(ResourceId resource) const {
      if (resource == ResourceId::kPods) return 1;
      if (resource == ResourceId::kCpu) return cpu;
      return resource == ResourceId::kMemory ? memory : demand->Of(resource).requested;
    }
  };
  struct Exposure {
    BudgetId budget{};
    int32_t pods = 0;
  };

  VictimLadder(const Cluster& cluster, NodeId node);

  std::span<const BudgetId> BudgetsOf(const Rung& rung) const {
    return std::span(charges).subspan(rung.first_budget, rung.budget_count);
  }
  // Whether evicting all of the node's pods would break some budget.
  bool MayBreak(const Budgets& budgets) const;

  std::vector<Rung> rungs;
  std::vector<BudgetId> charges;
  std::vector<Exposure> exposures;  // How many of these pods each budget covers.
};

}  // namespace stowage
