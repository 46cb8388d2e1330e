#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cluster/trial.h"
#include "framework/framework.h"
#include "plugins/victim_ladder.h"

// Chooses the victims on one node. The rule is written once, over two ways to tell whether the preemptor fits.
namespace stowage {

// By adding up requests.
class SumScale {
 public:
  SumScale(const Cluster& cluster, const std::vector<Demand::Amount>& needs) : cluster_(cluster) {
    for (const Demand::Amount& need : needs) {
      gaps_.push_back({need.resource, &cluster.resources()[need.resource], need.requested});
    }
  }

  void Start(NodeId node) {
    for (Gap& gap : gaps_) gap.missing = __int128_t{gap.needed} - gap.column->Free(node);
  }
  void Lift(const VictimLadder::Rung& rung) {
    for (Gap& gap : gaps_) gap.missing -= AmountOf(rung, gap.resource);
  }
  void PutBack(const VictimLadder::Rung& rung) {
    for (Gap& gap : gaps_) gap.missing += AmountOf(rung, gap.resource);
  }
  bool Fits() const {
    bool fits = true;
    for (const Gap& gap : gaps_) fits &= gap.missing <= 0;
    return fits;
  }
  // Whether lifting this many of the node's lowest pods could be enough, going by the largest of them.
  bool MayFitWithout(NodeId node, const VictimLadder::Bottom& bottom, int64_t pods) const {
    return std::ranges::all_of(gaps_, [&](const Gap& gap) {
      if (gap.resource != ResourceId::kCpu && gap.resource != ResourceId::kMemory) return true;
      const int64_t largest = gap.resource == ResourceId::kCpu ? bottom.largest_cpu : bottom.largest_memory;
      return __int128_t{largest} * pods + gap.column->Free(node) >= gap.needed;
    });
  }

 private:
  struct Gap {
    ResourceId resource;
    const ResourceColumn* column;
    int64_t needed;
    __int128_t missing = 0;
  };

  int64_t AmountOf(const VictimLadder::Rung& rung, ResourceId resource) const {
    if (resource == ResourceId::kPods) return 1;
    if (resource == ResourceId::kCpu) return rung.cpu;
    return resource == ResourceId::kMemory ? rung.memory : cluster_.ClassOf(rung.pod).demand.Of(resource).requested;
  }

  const Cluster& cluster_;
  std::vector<Gap> gaps_;
};

// By taking pods off the cluster and running every filter.
class TrialScale {
 public:
  TrialScale(Cluster& cluster, Framework& framework, const PodClass& pod, NodeId node)
      : trial_(cluster), framework_(framework), pod_(pod), node_(node) {}

  void Lift(const VictimLadder::Rung& rung) {
    grants_[rung.pod] = trial_.cluster().GrantOf(rung.pod);
    trial_.Unplace(rung.pod);
  }
  void PutBack(const VictimLadder::Rung& rung) { trial_.Place(rung.pod, node_, grants_[rung.pod]); }
  bool Fits() { return framework_.Fits(pod_, node_); }

 private:
  Trial trial_;
  Framework& framework_;
  const PodClass& pod_;
  NodeId node_;
  FlatMap<PodId, GrantPtr> grants_;
};

// Lifts pods in order until the preemptor fits, or all of them with `lift_all`. Then it puts each back, last first, and
// leaves in `victims` the positions of those that there is no room for. False if the preemptor never fits.
template <class Scale>
bool SelectVictims(Scale& scale, std::span<const VictimLadder::Rung> rungs, bool lift_all,
                   std::vector<size_t>& victims) {
  size_t lifted = 0;
  while (lifted < rungs.size() && (lift_all || !scale.Fits())) scale.Lift(rungs[lifted++]);
  if (!scale.Fits()) return false;
  victims.clear();
  while (lifted-- > 0) {
    scale.PutBack(rungs[lifted]);
    if (scale.Fits()) continue;
    scale.Lift(rungs[lifted]);
    victims.push_back(lifted);
  }
  return !victims.empty();
}

}  // namespace stowage
