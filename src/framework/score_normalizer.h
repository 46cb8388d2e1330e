#pragma once

#include <algorithm>
#include <vector>

#include "cluster/domain_counts.h"
#include "cluster/fast_paths.h"
#include "framework/node_scores.h"

namespace stowage {

// Raw scores that must be normalized against one another, kept as a few sets of nodes that share a value.
// A zone's nodes all get the same raw score, so the arithmetic is done once for each set rather than for each node.
// Past kMostGroups sets, it keeps a value for each node.
class ScoreNormalizer {
 public:
  struct Range {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
  };

  explicit ScoreNormalizer(FastPaths fast_paths) : most_groups_(fast_paths.vectors ? kMostGroups : 0) {}

  // Starts each of `nodes` at `value`.
  void Reset(const NodeMask& nodes, double value = 0);
  // Nodes outside the set given to Reset are ignored.
  void Add(const NodeMask& nodes, double value);
  // Adds `weight` for each pod in a node's domain.
  void Add(const DomainCounts& counts, double weight);

  // Of the values, each rounded to the nearest whole number.
  Range range() const;

  // Gives each node `normalize(rounded value)` points. `whole` says that the groups hold every node being scored.
  template <class Normalize>
  void Award(NodeScores& scores, Normalize normalize, bool whole = true) const {
    if (per_node_) {
      for (const NodeId node : nodes_) scores.Add(node, static_cast<int32_t>(normalize(Round(values_[node]))));
      return;
    }
    const auto points = [&](size_t group) { return static_cast<int32_t>(normalize(Round(groups_[group].value))); };
    int32_t common = whole && used_ > 0 ? kMaxScore : 0;
    for (size_t i = 0; i < used_; ++i) common = std::min(common, points(i));
    scores.AddToAll(common);
    for (size_t i = 0; i < used_; ++i) scores.Add(groups_[i].nodes, points(i) - common);
  }

  // Upstream's usual normalization: in proportion to the highest value, or the reverse.
  void AwardInProportion(NodeScores& scores, bool reversed) const;

 private:
  static constexpr size_t kMostGroups = 48;

  struct Group {
    NodeMask nodes;
    double value = 0;
  };

  static int64_t Round(double value) { return static_cast<int64_t>(value < 0 ? value - 0.5 : value + 0.5); }
  void SwitchToPerNode();

  size_t most_groups_;
  std::vector<Group> groups_;  // Those past `used_` are kept for their memory.
  size_t used_ = 0;

  bool per_node_ = false;
  NodeMask nodes_;
  IdVector<NodeId, double> values_;
};

}  // namespace stowage
