#include "framework/score_normalizer.h"

#include <limits>

namespace stowage {

void ScoreNormalizer::Reset(const NodeMask& nodes, double value) {
  if (groups_.empty()) groups_.emplace_back();
  groups_[0].nodes = nodes;
  groups_[0].value = value;
  used_ = nodes.Any() ? 1 : 0;
  per_node_ = false;
}

void ScoreNormalizer::SwitchToPerNode() {
  per_node_ = true;
  nodes_.Reset(groups_[0].nodes.capacity());
  values_.resize(nodes_.capacity());
  for (size_t i = 0; i < used_; ++i) {
    nodes_ |= groups_[i].nodes;
    for (const NodeId node : groups_[i].nodes) values_[node] = groups_[i].value;
  }
}

void ScoreNormalizer::Add(const NodeMask& nodes, double value) {
  if (!per_node_ && used_ > most_groups_) SwitchToPerNode();
  if (per_node_) {
    for (const NodeId node : nodes) values_[node] += value;
    return;
  }
  for (size_t i = 0, before = used_; i < before; ++i) {
    if (!groups_[i].nodes.Intersects(nodes)) continue;
    if (groups_[i].nodes.IsSubsetOf(nodes)) {
      groups_[i].value += value;
      continue;
    }
    if (used_ == groups_.size()) groups_.emplace_back();
    Group& inside = groups_[used_++];
    inside.nodes = groups_[i].nodes;
    inside.nodes &= nodes;
    inside.value = groups_[i].value + value;
    groups_[i].nodes -= nodes;
  }
}

void ScoreNormalizer::Add(const DomainCounts& counts, double weight) {
  // So many levels would only split the groups past their limit, at a mask operation for each pair.
  if (!per_node_ && counts.levels().size() * used_ > 2 * most_groups_) SwitchToPerNode();
  for (const DomainCounts::Level& level : counts.levels()) Add(level.nodes, level.count * weight);
}

ScoreNormalizer::Range ScoreNormalizer::range() const {
  if (used_ == 0) return {};
  double least = std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  const auto include = [&](double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  };
  if (per_node_) {
    for (const NodeId node : nodes_) include(values_[node]);
  } else {
    for (size_t i = 0; i < used_; ++i) include(groups_[i].value);
  }
  return {Round(least), Round(most)};
}

void ScoreNormalizer::AwardInProportion(NodeScores& scores, bool reversed) const {
  const int64_t most = range().most;
  Award(scores, [&](int64_t value) {
    const int64_t points = most == 0 ? 0 : kMaxScore * value / most;
    return reversed ? kMaxScore - points : points;
  });
}

}  // namespace stowage
