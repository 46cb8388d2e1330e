#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cluster/caches.h"
#include "plugins/preemption/preemption_cost.h"

namespace stowage {

// The pods that a preemptor may evict from one node, in the order in which it would give them up: from least to most
// important, with those that a disruption budget protects after all the rest.
struct PotentialVictims {
  struct Victim {
    PodId pod{};
    int32_t priority = 0;
    Time started;  // A pod that has not started counts as the youngest.
    int64_t cpu = 0;
    int64_t memory = 0;
  };
  // The most that any one of some pods requests.
  struct Largest {
    int64_t cpu = 0;
    int64_t memory = 0;

    void Include(const Victim& victim) { *this = {std::max(cpu, victim.cpu), std::max(memory, victim.memory)}; }
  };
  // The unprotected pods of the lowest priority, summed up so that most nodes can be passed over without reading a
  // victim.
  struct LowestPrioritySummary {
    int32_t priority = INT32_MAX;
    uint32_t pods = 0;
    std::array<Time, 4> latest_starts;  // Of the youngest few, youngest first.
    Largest largest;
  };

  std::vector<Victim> victims;
  size_t unprotected = 0;
  Largest largest;
  // It is the same for any preemptor whose priority is above the first and at most the second.
  int64_t highest_included = INT64_MIN;
  int64_t lowest_excluded = INT64_MAX;
  // The cost of the first victim, of the first two, and so on. No set of that many or more costs less.
  std::array<PreemptionCost, 4> least_costs;
  LowestPrioritySummary lowest;
};

// Every node's potential victims, listed again only when the node or one of its pods' budgets has changed.
class PotentialVictimsCache {
 public:
  explicit PotentialVictimsCache(const Cluster& cluster) : cluster_(cluster), cache_(cluster) {}

  // Call it before the potential victims of each preemptor are read.
  void NoteBudgetChanges();
  // Valid until this node is asked for again.
  const PotentialVictims& Of(NodeId node, int32_t preemptor_priority);
  // The same, perhaps from before some budgets shrank. Fewer pods are protected there, so it still bounds the cost.
  const PotentialVictims& BoundOf(NodeId node, int32_t preemptor_priority);

 private:
  struct Watch {
    int32_t allowed = 0;  // Never below 0, since a broken budget protects no more than a spent one.
    NodeMask nodes;       // Those whose victims were listed on that figure.
  };

  PotentialVictims Build(NodeId node, int32_t preemptor_priority);

  const Cluster& cluster_;
  PerNodeCache<PotentialVictims> cache_;
  IdVector<NodeId, uint64_t> generations_;
  IdVector<BudgetId, Watch> watches_;
  NodeMask tightened_;  // Their victims were listed when some budget allowed more.
};

// Counts disruptions against the budgets without charging them.
class BudgetCounter {
 public:
  explicit BudgetCounter(const Cluster& cluster) : cluster_(cluster) {}

  // Returns whether this one is more than some budget of the pod allows.
  bool Overdraws(PodId pod);
  const FlatMap<BudgetId, int32_t>& spent() const { return spent_; }

 private:
  const Cluster& cluster_;
  FlatMap<BudgetId, int32_t> spent_;
};

}  // namespace stowage
