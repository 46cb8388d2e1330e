#include "framework/score_runner.h"

#include <algorithm>

namespace stowage {
namespace {

void ScoreWithAll(const std::vector<EnabledPlugin<ScorePlugin>>& scorers, const PodClass& pod, const NodeMask& nodes,
                  NodeScores& scores) {
  for (const EnabledPlugin<ScorePlugin>& enabled : scorers) {
    scores.set_weight(enabled.weight);
    enabled.plugin->Score(pod, nodes, scores);
  }
  scores.set_weight(1);
}

}  // namespace

int32_t ScoreTable::TotalOf(NodeId node) const {
  int32_t total = 0;
  for (const Row& row : rows) total += row.points[node];
  return total;
}

ScoreRunner::ScoreRunner(std::vector<EnabledPlugin<ScorePlugin>> scorers, FastPaths fast_paths)
    : fast_paths_(fast_paths), all_(std::move(scorers)) {
  int32_t column_weight = 0;
  for (const EnabledPlugin<ScorePlugin>& enabled : all_) {
    const bool is_heavy = column_weight + enabled.weight > kMostColumnWeight;
    column_weight += is_heavy ? 0 : enabled.weight;
    (is_heavy ? heavy_ : enabled.base->IsNodeLocal() ? local_ : others_).push_back(enabled);
  }
  for (const EnabledPlugin<ScorePlugin>& enabled : local_) {
    if (auto* plugin = dynamic_cast<BoundedScorePlugin*>(enabled.plugin))
      bounded_.push_back({.name = enabled.name, .base = enabled.base, .plugin = plugin, .weight = enabled.weight});
  }
  if (bounded_.size() < local_.size() || !fast_paths.vectors) bounded_.clear();
}

void ScoreRunner::KeepTopScored(const PodClass& pod, NodeMask& nodes, EquivalenceCache::Entry* cached) {
  const bool estimates = !bounded_.empty() && !(cached && cached->skips_estimates);
  if (estimates && KeepTopByUpperBounds(pod, nodes)) return;
  if (cached) cached->skips_estimates = true;
  Score(pod, nodes, cached).KeepTopScored(nodes, fast_paths_.vectors);
}

bool ScoreRunner::KeepTopByUpperBounds(const PodClass& pod, NodeMask& nodes) {
  constexpr size_t kMostUnsure = 128;  // Round figures on like nodes can leave them all unsure.
  if (!EstimateLocally(pod, nodes)) return false;
  NodeScores scores = ScoreOthers(pod, nodes, estimates_);
  for (size_t checked = 0;;) {
    leaders_ = nodes;
    scores.KeepTopScored(leaders_, true);
    if (!leaders_.Intersects(unsure_)) break;
    stale_ = leaders_;
    stale_ &= unsure_;
    checked += stale_.Count();
    if (checked > kMostUnsure) return false;
    for (const NodeId node : stale_) {
      unsure_.Remove(node);
      const int32_t excess = estimates_[Index(node)] - LocalScoreOf(node);
      if (excess == 0) continue;
      // Scores that still read the estimates need not copy them.
      if (scores.IsAtStart()) {
        estimates_[Index(node)] = static_cast<int16_t>(estimates_[Index(node)] - excess);
      } else {
        scores.Add(node, -excess);
      }
      leaders_.Remove(node);
    }
    if (leaders_.Any()) break;
  }
  std::swap(nodes, leaders_);
  return true;
}

bool ScoreRunner::EstimateLocally(const PodClass& pod, const NodeMask& nodes) {
  estimates_.resize(nodes.capacity());
  std::ranges::fill(estimates_, 0);
  unsure_.Reset(nodes.capacity());
  NodeScores scores(estimates_);
  for (const EnabledPlugin<BoundedScorePlugin>& enabled : bounded_) {
    scores.set_weight(enabled.weight);
    if (!enabled.plugin->UpperBound(pod, nodes, scores, unsure_)) return false;
  }
  scores.set_weight(1);
  scores.Add(nodes, scores.common());
  return true;
}

int32_t ScoreRunner::LocalScoreOf(NodeId node) const {
  int32_t total = 0;
  for (const EnabledPlugin<BoundedScorePlugin>& enabled : bounded_)
    total += enabled.plugin->ScoreOf(node) * enabled.weight;
  return total;
}

void ScoreRunner::ScoreLocally(const PodClass& pod, const NodeMask& nodes, ScoreColumn& column) {
  column.resize(nodes.capacity());
  ClearScores(column, nodes);
  NodeScores scores(column);
  ScoreWithAll(local_, pod, nodes, scores);
  scores.Add(nodes, scores.common());  // Other nodes were scored in other calls, so nothing is common to all.
}

NodeScores ScoreRunner::Score(const PodClass& pod, const NodeMask& nodes, EquivalenceCache::Entry* cached) {
  stale_ = nodes;
  if (cached) {
    stale_ -= cached->scored;
    cached->scored |= stale_;
  }
  ScoreColumn& local = cached ? cached->scores : exact_;
  local.resize(nodes.capacity());
  if (stale_.Any()) ScoreLocally(pod, stale_, local);
  return ScoreOthers(pod, nodes, local);
}

NodeScores ScoreRunner::ScoreOthers(const PodClass& pod, const NodeMask& nodes, const ScoreColumn& local) {
  NodeScores scores(totals_, &local);
  ScoreWithAll(others_, pod, nodes, scores);
  heavy_points_.clear();
  for (const EnabledPlugin<ScorePlugin>& enabled : heavy_) {
    const NodeScores alone = ScoreAlone(enabled, pod, nodes);
    if (alone.IsAtStart()) {
      scores.AddToAll(alone.common() * enabled.weight);
      continue;
    }
    heavy_points_.resize(nodes.capacity());
    for (const NodeId node : nodes) heavy_points_[node] += alone.TotalOf(node) * enabled.weight;
    scores.SetHeavyPoints(heavy_points_);
  }
  return scores;
}

NodeScores ScoreRunner::ScoreAlone(const EnabledPlugin<ScorePlugin>& enabled, const PodClass& pod,
                                   const NodeMask& nodes) {
  zeros_.resize(nodes.capacity());
  NodeScores scores(alone_, &zeros_);
  enabled.plugin->Score(pod, nodes, scores);
  return scores;
}

ScoreTable ScoreRunner::ScoreByPlugin(const PodClass& pod, const NodeMask& nodes) {
  ScoreTable table;
  if (nodes.None()) return table;
  for (const EnabledPlugin<ScorePlugin>& enabled : all_) {
    const NodeScores alone = ScoreAlone(enabled, pod, nodes);
    ScoreTable::Row& row =
        table.rows.emplace_back(ScoreTable::Row{enabled.name, IdVector<NodeId, int32_t>(nodes.capacity())});
    for (const NodeId node : nodes) row.points[node] = alone.TotalOf(node) * enabled.weight;
  }
  return table;
}

}  // namespace stowage
