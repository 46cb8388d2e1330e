#pragma once

#include <functional>
#include <span>

#include "schedule/gangs/demand.h"

namespace stowage {

// Places a demand in the room that is free: it chooses each part's topology domain, and MemberSearch the nodes in it.
// Each call goes on from the members that are placed already, and leaves what it places in the Trial.
class Placer {
 public:
  Placer(Scheduler& scheduler, const Demand& demand, NodeMask nodes)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), demand_(demand), nodes_(std::move(nodes)) {}

  const Demand& demand() const { return demand_; }
  Scheduler& scheduler() const { return scheduler_; }
  const NodeMask& nodes() const { return nodes_; }

  // Both reach every minimum, or else place nothing. The first places no more than that takes. The second chooses
  // domains that hold the most members, and places the rest where they fit.
  bool PlaceMinimum(Trial& trial) { return Place(trial, false); }
  bool PlaceMost(Trial& trial);
  void PlaceRest(Trial& trial);
  // Comes as near to the minimums as it easily can, to show what is missing.
  void PlaceNearest(Trial& trial);
  // Places those of the pods that fit on the node given for them.
  void PlaceAt(Trial& trial, const FlatMap<PodId, NodeId>& sites);
  bool HasMinimum() const;

 private:
  using Part = Demand::Part;
  // Returns true to stop.
  using Visit = std::function<bool(const NodeMask& region)>;
  struct RegionQuery {
    bool keeps_preference = false;
    bool roomiest_first = false;   // Otherwise fullest first.
    const Needs* needs = nullptr;  // Regions that surely cannot meet these are passed over.
  };

  bool Place(Trial& trial, bool wants_most);
  bool PlaceParts(std::span<const Part> parts, bool wants_most);
  // The nodes that the part's placed members leave open to the rest.
  NodeMask OpenNodes(const Part& part, bool keeps_preference) const;
  bool VisitRegions(const Part& part, const RegionQuery& query, const Visit& visit);

  Scheduler& scheduler_;
  Cluster& cluster_;
  const Demand& demand_;
  NodeMask nodes_;
  int64_t steps_ = 2'000'000;  // Of backtracking, for all calls together.
  int64_t retreats_ = 0;       // How often a part may still give up its domain for the sake of a later one.
};

}  // namespace stowage
