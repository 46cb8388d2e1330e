#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cluster/trial.h"
#include "framework/framework.h"
#include "framework/nominees.h"
#include "plugins/preemption/potential_victims.h"

// Chooses the victims on one node. The rule is written once, over two ways to tell whether the preemptor fits.
namespace stowage {

// By adding up requests.
class ResourceFitCheck {
 public:
  ResourceFitCheck(const Cluster& cluster, const std::vector<PodResources::Amount>& needs) : cluster_(cluster) {
    for (const PodResources::Amount& need : needs) {
      gaps_.push_back({need.resource, &cluster.resources()[need.resource], need.requested});
    }
  }

  void Start(NodeId node, const Nominees& nominees) {
    for (Gap& gap : gaps_) {
      gap.missing = __int128_t{gap.needed} - gap.column->Free(node);
      if (!nominees.MustBePlacedOn(node)) gap.missing += nominees.RequestedOn(node, gap.resource);
    }
  }
  void RemovePod(const PotentialVictims::Victim& victim) {
    for (Gap& gap : gaps_) gap.missing -= AmountOf(victim, gap.resource);
  }
  void Reprieve(const PotentialVictims::Victim& victim) {
    for (Gap& gap : gaps_) gap.missing += AmountOf(victim, gap.resource);
  }
  bool Fits() const {
    bool fits = true;
    for (const Gap& gap : gaps_) fits &= gap.missing <= 0;
    return fits;
  }
  // Whether removing this many of the node's pods could be enough, going by the largest of them.
  bool MayFitWithout(NodeId node, PotentialVictims::Largest largest, int64_t pods) const {
    return std::ranges::all_of(gaps_, [&](const Gap& gap) {
      if (gap.resource != ResourceId::kCpu && gap.resource != ResourceId::kMemory) return true;
      const int64_t each = gap.resource == ResourceId::kCpu ? largest.cpu : largest.memory;
      return __int128_t{each} * pods + gap.column->Free(node) >= gap.needed;
    });
  }

 private:
  struct Gap {
    ResourceId resource;
    const ResourceColumn* column;
    int64_t needed;
    __int128_t missing = 0;
  };

  int64_t AmountOf(const PotentialVictims::Victim& victim, ResourceId resource) const {
    if (resource == ResourceId::kPods) return 1;
    if (resource == ResourceId::kCpu) return victim.cpu;
    return resource == ResourceId::kMemory ? victim.memory
                                           : cluster_.ClassOf(victim.pod).resources.Of(resource).requested;
  }

  const Cluster& cluster_;
  std::vector<Gap> gaps_;
};

// By taking pods off the cluster and running every filter.
class FilterFitCheck {
 public:
  FilterFitCheck(Cluster& cluster, Framework& framework, const PodClass& pod, NodeId node, const Nominees& nominees)
      : trial_(cluster), framework_(framework), pod_(pod), node_(node) {
    nominees.PlaceOn(trial_, node);
  }

  void RemovePod(const PotentialVictims::Victim& victim) {
    allocations_[victim.pod] = trial_.cluster().AllocationOf(victim.pod);
    trial_.Unplace(victim.pod);
  }
  void Reprieve(const PotentialVictims::Victim& victim) { trial_.Place(victim.pod, node_, allocations_[victim.pod]); }
  bool Fits() { return framework_.Fits(pod_, node_); }

 private:
  Trial trial_;
  Framework& framework_;
  const PodClass& pod_;
  NodeId node_;
  FlatMap<PodId, AllocationPtr> allocations_;
};

// Removes pods in order until the preemptor fits, or all of them with `remove_all`. Then it puts each back, last first,
// and leaves in `chosen` the positions of those that there is no room for. False if the preemptor never fits.
template <class FitCheck>
bool SelectVictims(FitCheck& check, std::span<const PotentialVictims::Victim> victims, bool remove_all,
                   std::vector<size_t>& chosen) {
  size_t removed = 0;
  while (removed < victims.size() && (remove_all || !check.Fits())) check.RemovePod(victims[removed++]);
  if (!check.Fits()) return false;
  chosen.clear();
  while (removed-- > 0) {
    check.Reprieve(victims[removed]);
    if (check.Fits()) continue;
    check.RemovePod(victims[removed]);
    chosen.push_back(removed);
  }
  return !chosen.empty();
}

}  // namespace stowage
