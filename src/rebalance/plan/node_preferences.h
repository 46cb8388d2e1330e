#pragma once

#include <map>
#include <optional>
#include <string>

#include "rebalance/plan/pass.h"

namespace stowage {

// How well pods like the nodes, by their preferred node affinity. It holds until a node changes.
class NodePreferences {
 public:
  // The nodes by the sum of the weights that they earn.
  using NodesByWeight = std::map<int64_t, NodeMask>;

  explicit NodePreferences(const Pass& pass) : pass_(pass) {}

  void Clear() { known_.clear(); }
  // Valid until the next call.
  const NodesByWeight& Of(const Pod& pod);
  int64_t WeightOf(const Pod& pod, NodeId node);
  // The highest weight that one of `nodes` earns.
  int64_t BestWeight(const Pod& pod, const NodeMask& nodes);
  // Why RemovePodsViolatingNodeAffinity wants the pod off `node`, or nothing.
  std::optional<std::string> EvictionReason(const NodeAffinityArgs& args, const Pod& pod, NodeId node);

 private:
  const Pass& pass_;
  FlatMap<Shared<NodeConstraints>, NodesByWeight> known_;
};

}  // namespace stowage
