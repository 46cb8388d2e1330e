#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "base/node_mask.h"
#include "search/amounts.h"

// The compact model: as much of a cluster as can be judged in nanoseconds. It knows no names and no plugins.
namespace stowage::search {

enum class ShapeId : uint32_t {};

// Where a pending pod comes from.
inline constexpr NodeId kNowhere = IdAt<NodeId>(std::numeric_limits<uint32_t>::max());

// Pods that the search need not tell apart.
struct Shape {
  Amounts need;
  uint32_t allowed = 0;     // In Problem::node_sets: the nodes that could take one if all other pods made way.
  bool is_pending = false;  // Placing one is no move.

  // Two pods cannot share a node if one repels a mark that the other has. Both lists are sorted.
  std::vector<uint32_t> marks;
  std::vector<uint32_t> repels;
  int32_t most_per_node = 0;  // 0 for no limit.

  // In Problem::spreads.
  std::vector<uint32_t> obeys;
  std::vector<uint32_t> counts_toward;

  bool MayClash() const { return !marks.empty() || !repels.empty() || most_per_node > 0; }
};

// A hard topology spread constraint over a few domains.
struct Spread {
  static constexpr size_t kMostDomains = 64;
  static constexpr int8_t kNoDomain = -1;

  uint32_t topology = 0;  // In Problem::topologies.
  int32_t max_skew = 1;
  bool lacks_domains = false;  // There are fewer than minDomains, so the least count is taken to be 0.
  std::vector<int32_t> fixed;  // By domain: the pods that it counts and that cannot move.
};

// The pods of one shape on a node.
struct Replicas {
  ShapeId shape{};
  int32_t count = 0;
};

struct Problem {
  struct Node {
    Amounts room;  // What is left by the pods that cannot move. It holds those that can.
    std::vector<Replicas> movable;
  };

  IdVector<NodeId, Node> nodes;
  IdVector<ShapeId, Shape> shapes;
  std::vector<NodeMask> node_sets;
  std::vector<IdVector<NodeId, int8_t>> topologies;  // Each node's domain.
  std::vector<Spread> spreads;
  int32_t max_moves = std::numeric_limits<int32_t>::max();

  const NodeMask& AllowedFor(ShapeId shape) const { return node_sets[shapes[shape].allowed]; }
};

// One move, or the placement of a pending pod.
struct Step {
  ShapeId shape{};
  NodeId from{};
  NodeId to{};

  bool operator==(const Step&) const = default;
};

}  // namespace stowage::search
