#pragma once

#include <optional>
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
  std::optional<AffinityTerm> mutual_term;  // The anti-affinity that it made preferred, which its replicas have too.

  // Each makes the least change that lifts one kind of obstacle on `node`, if there is one.
  // They return false where no sensible change would, such as asking for no GPU at all.
  bool LowerRequests(const Cluster& cluster, NodeId node, const std::vector<PodResources::Amount>& counted);
  bool TolerateTaints(const Node& node);
  void DropUnmetNodeConstraints(const Node& node);
};

// Every way to loosen just one of the spec's hard rules. For each rule, milder edits come first.
// Given the nodes, it also mends misspelt values of their labels.
std::vector<std::vector<SpecEdit>> SingleRelaxations(const PodSpec& spec, const NodeTable* nodes = nullptr);
// The same for edits that keep a spread constraint as strict, but stop it counting nodes that the pod cannot use.
std::vector<std::vector<SpecEdit>> SpreadPolicyEdits(const PodSpec& spec);

PodSpec WithTermPreferred(PodSpec spec, const AffinityTerm& required);

}  // namespace stowage
