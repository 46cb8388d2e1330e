#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// A pod's spec with changes that its owner could make, and the words for each.
struct SpecEdit {
  PodSpec spec;
  std::vector<std::string> steps;
  ResourceList lowered;  // The new totals.
  std::vector<Taint> tolerated;

  // Each makes the least change that lifts one kind of obstacle on `node`, if there is one.
  // They return false where no sensible change would, such as asking for no GPU at all.
  bool LowerRequests(const Cluster& cluster, NodeId node, const std::vector<PodResources::Amount>& counted);
  bool TolerateTaints(const Node& node);
  void DropUnmetNodeConstraints(const Node& node);
};

// Every way to loosen just one of the spec's hard rules. For each rule, milder edits come first.
std::vector<std::vector<SpecEdit>> SingleRelaxations(const PodSpec& spec);

}  // namespace stowage
