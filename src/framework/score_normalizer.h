#pragma once

#include <vector>

#include "cluster/domain_counts.h"
#include "cluster/fast_paths.h"
#include "framework/node_scores.h"
#include "framework/raw_scores.h"

namespace stowage {

// Raw scores that must be normalized against one another, kept as a few sets of nodes that share a value.
// A zone's nodes all get the same raw score, so the arithmetic is done once for each set rather than for each node.
// Where the sets grow many, it keeps a value for each node instead, and works in vectors.
class ScoreNormalizer {
 public:
  explicit ScoreNormalizer(FastPaths fast_paths) : may_use_vectors_(fast_paths.vectors) {}

  // Starts each of `nodes` at 0.
  void Reset(const NodeMask& nodes);
  // Nodes outside the set given to Reset are ignored.
  void Add(const NodeMask& nodes, double value);
  // Adds `weight` for each pod in a node's domain.
  void Add(const DomainCounts& counts, double weight);

  // Of the values, each rounded to the nearest whole number. It is from 0 to 0 where there is no node.
  ScoreRange range() const;

  // Gives each node the points of its rounded value. `whole` says that Reset was given every node being scored.
  void Award(NodeScores& scores, const ScoreScale& scale, bool whole = true) const;
  // Upstream's usual normalization: in proportion to the highest value, or the reverse.
  void AwardInProportion(NodeScores& scores, bool reversed) const;

 private:
  struct Group {
    NodeMask nodes;
    double value = 0;
  };

  // Whether values are kept by node, which they are from now on if this many sets would split the groups too far.
  bool KeepsValuesByNode(size_t sets);

  bool may_use_vectors_;
  std::vector<Group> groups_;  // Those past `used_` are kept for their memory.
  size_t used_ = 0;
  bool by_node_ = false;
  RawScores values_;
};

}  // namespace stowage
