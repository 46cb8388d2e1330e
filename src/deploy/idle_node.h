#pragma once

#include <optional>

#include "plugins/cpus/cpu_topology_reader.h"

namespace stowage {

struct IdleNode {
  NodeId node{};
  int64_t pieces = 0;
  int64_t share_base = 0;
};

// The one of `nodes` with the most free CPU, or the first of those that tie. Nothing if there are none.
inline std::optional<IdleNode> FindMostIdle(CpuTopologyReader& reader, const NodeMask& nodes, CoreSharing sharing) {
  std::optional<IdleNode> best;
  for (const NodeId node : nodes) {
    const int64_t pieces = reader.IdlePieces(node, sharing);
    if (!best || pieces > best->pieces) best = {node, pieces, sharing.base};
  }
  return best;
}

}  // namespace stowage
