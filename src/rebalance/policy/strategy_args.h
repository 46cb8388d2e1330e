#pragma once

#include <string>
#include <variant>
#include <vector>

#include "rebalance/policy/policy_fields.h"
#include "rebalance/policy/removal_args.h"
#include "rebalance/policy/search_args.h"
#include "rebalance/policy/utilization_args.h"

// Each strategy's args, with the rules that its verified form and the descheduler's own have in common.
namespace stowage {

struct RemoveDuplicatesArgs {
  PodScope scope;
  std::vector<std::string> excluded_kinds;

  bool Covers(const Pod& pod) const;
  // Pods are duplicates if they have one workload and one set of images.
  static std::string GroupOf(const Pod& pod);
  // The most of a group's pods that one node should hold, where this many nodes accept them.
  static size_t ShareOf(size_t pods, size_t nodes) { return nodes < 2 ? SIZE_MAX : (pods + nodes - 1) / nodes; }
  static std::optional<std::string> EvictionReason(size_t pods_on_node, size_t share);
};

struct TopologySpreadArgs {
  PodScope scope;
  bool hard = true;
  bool soft = false;
  bool needs_fit = true;

  bool Minds(const SpreadConstraint& constraint) const { return constraint.hard ? hard : soft; }
};

struct NodeTaintsArgs {
  PodScope scope;
  bool includes_soft = false;
  std::vector<std::string> included;  // "key" or "key=value". Empty for all.
  std::vector<std::string> excluded;

  bool Violates(const Pod& pod, const Taint& taint) const;
  std::optional<std::string> EvictionReason(const Pod& pod, const Node& node) const;
};

struct NodeAffinityArgs {
  PodScope scope;
  bool required = false;
  bool preferred = false;

  bool BreaksRequired(const Pod& pod, const Node& node) const;
  bool MindsPreferences(const Pod& pod) const;
};

struct PodAntiAffinityArgs {
  PodScope scope;
};

using StrategyArgs =
    std::variant<LowNodeUtilizationArgs, HighNodeUtilizationArgs, RemoveDuplicatesArgs, TopologySpreadArgs,
                 NodeTaintsArgs, NodeAffinityArgs, PodAntiAffinityArgs, RemovalArgs, ShrinkArgs, MakeRoomArgs>;

RemoveDuplicatesArgs DecodeRemoveDuplicates(Field args);
TopologySpreadArgs DecodeTopologySpread(Field args);
NodeTaintsArgs DecodeNodeTaints(Field args);
NodeAffinityArgs DecodeNodeAffinityArgs(Field args);
PodAntiAffinityArgs DecodePodAntiAffinity(Field args);

}  // namespace stowage
