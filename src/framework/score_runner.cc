#include "framework/score_runner.h"

#include <algorithm>

namespace stowage {
namespace {

void ScoreWithAll(const std::vector<EnabledPlugin<ScorePlugin>>& scorers, const PodClass& pod, const NodeMask& nodes,
                  NodeScores& scores) {
  for (const EnabledPlugin<ScorePlugin>& enabled : scorers) {
    if (!enabled.Concerns(pod)) continue;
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
  if (fast_paths.vectors && !local_.empty()) estimator_ = local_[0].plugin->MakeEstimator();
  for (const EnabledPlugin<ScorePlugin>& enabled : local_) {
    if (estimator_ && !estimator_->Include(*enabled.plugin, enabled.weight)) estimator_.reset();
  }
}

bool ScoreRunner::KeepTopScored(const PodClass& pod, NodeMask& nodes, EquivalenceCache::Entry* cached) {
  const bool estimates = estimator_ && !(cached && cached->skips_estimates);
  if (estimates && KeepTopByUpperBounds(pod, nodes)) return true;
  if (cached) cached->skips_estimates = true;
  Score(pod, nodes, cached).KeepTopScored(nodes, fast_paths_.vectors);
  return false;
}

bool ScoreRunner::KeepTopByUpperBounds(const PodClass& pod, NodeMask& nodes) {
  // Round figures on like nodes can leave them all unsure. Past this many, it is quicker to score every node in
  // vectors.
  const size_t most_unsure = std::max<size_t>(128, nodes.capacity() / 32);
  estimates_.resize(nodes.capacity());
  unsure_.Grow(nodes.capacity());
  if (!estimator_->Estimate(pod, nodes, estimates_, unsure_)) return false;
  NodeScores scores = ScoreOthers(pod, nodes, estimates_);
  size_t checked = 0;
  do {
    leaders_ = nodes;
    scores.KeepTopScored(leaders_, true);
    leaders_.ListCommon(unsure_, unsure_leaders_);
    checked += unsure_leaders_.size();
    if (checked > most_unsure) return false;
    const std::span<const int32_t> totals = estimator_->TotalsOf(unsure_leaders_);
    for (size_t i = 0; i < totals.size(); ++i) {
      const NodeId node = unsure_leaders_[i];
      const int32_t excess = estimates_[Index(node)] - totals[i];
      // Scores that still read the estimates need not copy them.
      if (!scores.IsAtStart()) scores.Add(node, -excess);
      estimates_[Index(node)] = static_cast<int16_t>(totals[i]);
      unsure_.Remove(node);
      leaders_.RemoveIf(node, excess != 0);
    }
  } while (leaders_.None());
  std::swap(nodes, leaders_);
  return true;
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
