#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "schedule/gangs/placer.h"
#include "schedule/gangs/victim_units.h"

namespace stowage {

// Makes room for a demand across nodes. It takes units off, least important first, until the minimums can be placed.
// Then it puts each back, most important first, and moves members out of its way if they fit elsewhere.
// A gang that cannot come back whole comes back in part only where its Disruption allows.
class VictimSearch {
 public:
  VictimSearch(Placer& placer, std::vector<VictimUnit> units);

  // Leaves the minimums placed and the victims unplaced, and returns the victims by unit, least important first.
  // If no eviction is enough, it changes nothing. Pods that leave by themselves give up all they hold, while the
  // victims of a preemption keep what no pod may be preempted for.
  std::optional<std::vector<std::vector<PodId>>> Run(Trial& trial, bool is_preemption = true);

 private:
  struct Seat {
    NodeId node{};
    AllocationPtr allocation;
  };

  std::vector<std::shared_ptr<void>> HoldAgainstPreemption() const;
  // How many units it took off.
  std::optional<size_t> TakeOffUntilPlaced(Trial& trial);
  void Reprieve(const VictimUnit& unit);
  // Puts the pods back if the minimums can still be met, and otherwise changes nothing.
  bool PutBack(std::span<const PodId> pods, bool may_move_members);
  FlatMap<PodId, NodeId> MembersAffectedBy(std::span<const PodId> pods) const;
  std::vector<PodId> Absent(const VictimUnit& unit) const;

  Placer& placer_;
  Cluster& cluster_;
  const Demand& demand_;
  std::vector<VictimUnit> units_;
  FlatSet<PodId> members_;
  FlatMap<PodId, Seat> seats_;
  bool may_start_over_ = false;  // Whether placing all members anew can succeed where moving a few has failed.
};

}  // namespace stowage
