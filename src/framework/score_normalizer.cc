#include "framework/score_normalizer.h"

#include <algorithm>
#include <span>

namespace stowage {
namespace {

int64_t Rounded(double value) { return static_cast<int64_t>(value < 0 ? value - 0.5 : value + 0.5); }

int32_t PointsFor(int64_t value, const ScoreScale& scale) {
  const auto [low, high] = std::minmax(scale.zero, scale.full);
  const int64_t part = std::clamp(value, low, high) - scale.zero;
  const int64_t span = scale.full - scale.zero;
  const auto points = scale.divides_first
                          ? static_cast<int32_t>(kMaxScore * (static_cast<double>(part) / static_cast<double>(span)))
                          : static_cast<int32_t>(kMaxScore * part / span);
  return scale.reversed ? kMaxScore - points : points;
}

}  // namespace

void ScoreNormalizer::Reset(const NodeMask& nodes) {
  if (groups_.empty()) groups_.emplace_back();
  groups_[0].nodes = nodes;
  groups_[0].value = 0;
  used_ = nodes.Any() ? 1 : 0;
  by_node_ = false;
}

bool ScoreNormalizer::KeepsValuesByNode(size_t sets) {
  constexpr size_t kMostPairs = 24;  // Each pair of a group and a set takes a few operations on masks.
  if (by_node_ || !may_use_vectors_ || used_ * sets <= kMostPairs) return by_node_;
  values_.Reset(groups_[0].nodes.capacity());
  for (const Group& group : std::span(groups_).first(used_)) values_.Include(group.nodes, group.value);
  return by_node_ = true;
}

void ScoreNormalizer::Add(const NodeMask& nodes, double value) {
  if (KeepsValuesByNode(1)) return values_.Add(nodes, value);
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
  constexpr size_t kFewLevels = 12;
  const size_t levels = counts.levels().size();
  if (KeepsValuesByNode(levels) && levels > kFewLevels) return values_.Add(counts.column(), weight);
  for (const DomainCounts::Level& level : counts.levels()) Add(level.nodes, level.count * weight);
}

ScoreRange ScoreNormalizer::range() const {
  if (by_node_) return values_.range();
  if (used_ == 0) return {};
  const auto [least, most] = std::ranges::minmax_element(std::span(groups_).first(used_), {}, &Group::value);
  return {Rounded(least->value), Rounded(most->value)};
}

void ScoreNormalizer::Award(NodeScores& scores, const ScoreScale& scale, bool whole) const {
  if (by_node_) return values_.Award(scores, scale);
  const std::span<const Group> groups = std::span(groups_).first(used_);
  const auto points = [&](const Group& group) { return PointsFor(Rounded(group.value), scale); };
  int32_t common = whole && used_ > 0 ? kMaxScore : 0;
  for (const Group& group : groups) common = std::min(common, points(group));
  scores.AddToAll(common);
  for (const Group& group : groups) scores.Add(group.nodes, points(group) - common);
}

void ScoreNormalizer::AwardInProportion(NodeScores& scores, bool reversed) const {
  Award(scores, {.full = std::max<int64_t>(1, range().most), .reversed = reversed});
}

}  // namespace stowage
