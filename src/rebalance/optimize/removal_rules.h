#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/pass.h"
#include "search/objective.h"

namespace stowage {

// Names the annotation that forbids removing the node, if it has one.
std::optional<std::string> WhyNotToRemove(const Node& node);

// Says which nodes may be removed, whatever becomes of their pods.
class RemovalRules {
 public:
  // Both must outlive it.
  RemovalRules(const Pass& pass, const ShrinkArgs& args);

  // Why the node stays in any plan, or nothing.
  std::optional<std::string> WhyHeld(NodeId node) const;
  // Why it cannot go as well as those that are `freed`, or nothing.
  std::optional<std::string> WhyTooMany(const NodeMask& freed, NodeId node) const;
  // The same rules, for a search whose prizes are these nodes.
  std::vector<search::Limit> LimitsFor(std::span<const NodeId> nodes) const;

 private:
  // The weights of the freed nodes must add up to no more than `most`.
  struct Floor {
    IdVector<NodeId, double> weights;
    double most = 0;
    std::string reason;
  };

  void AddPoolFloors();
  void AddCountFloor(std::span<const NodeId> nodes, int64_t least, std::string reason);
  void AddHeadroomFloors(ResourceId resource);
  double SpareOn(ResourceId resource, NodeId node) const;
  Floor HeadroomFloor(ResourceId resource, const NodeMask& nodes) const;
  void FindLocalVolumes();

  const Pass& pass_;
  const Cluster& cluster_;
  const ShrinkArgs& args_;
  std::vector<Floor> floors_;
  FlatMap<NodeId, std::string> held_;
};

}  // namespace stowage
