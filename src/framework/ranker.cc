#include "framework/ranker.h"
#include <algorithm>

namespace stowage {
namespace {

void ScoreWithAll(const std::vector<Seat<Scorer>>& scorers, const PodClass& pod, const NodeMask& nodes,
                  ScoreSheet& sheet) {
  for (const Seat<Scorer>& seat : scorers) {
    sheet.set_weight(seat.weight);
    seat.stage->Score(pod, nodes, sheet);
  }
  sheet.set_weight(1);
}

}  // namespace

int32_t ScoreTable::TotalOf(NodeId node) const {
  int32_t total = 0;
  for (const Row& row : rows) total += row.points[node];
  return total;
}

Ranker::Ranker(std::vector<Seat<Scorer>> scorers, Tuning tuning) : tuning_(tuning), all_(std::move(scorers)) {
  int32_t column_weight = 0;
  for (const Seat<Scorer>& seat : all_) {
    const bool is_heavy = column_weight + seat.weight > kMostColumnWeight;
    column_weight += is_heavy ? 0 : seat.weight;
    (is_heavy ? heavy_ : seat.plugin->IsNodeLocal() ? local_ : others_).push_back(seat);
  }
}

void Ranker::KeepBest(const PodClass& pod, NodeMask& nodes, DemandCache::Entry* cached) {
  const bool estimates = tuning_.vectors && !local_.empty() && !(cached && cached->skips_estimates);
  if (estimates && KeepBestByEstimates(pod, nodes)) return;
  if (cached) cached->skips_estimates = true;
  Score(pod, nodes, cached).KeepBest(nodes, tuning_.vectors);
}

bool Ranker::KeepBestByEstimates(const PodClass& pod, NodeMask& nodes) {
  constexpr size_t kMostUnsure = 128;  // Round figures on like nodes can leave them all unsure.
  if (!EstimateLocally(pod, nodes)) return false;
  ScoreSheet sheet = ScoreOthers(pod, nodes, estimates_);
  for (size_t checked = 0;;) {
    leaders_ = nodes;
    sheet.KeepBest(leaders_, true);
    if (!leaders_.Intersects(unsure_)) break;
    stale_ = leaders_;
    stale_ &= unsure_;
    checked += stale_.Count();
    if (checked > kMostUnsure) return false;
    ScoreLocally(pod, stale_, exact_);
    for (const NodeId node : stale_) {
      unsure_.Remove(node);
      const int32_t excess = estimates_[Index(node)] - exact_[Index(node)];
      if (excess == 0) continue;
      // A sheet that still reads the estimates need not copy them.
      if (sheet.IsAtStart()) {
        estimates_[Index(node)] = exact_[Index(node)];
      } else {
        sheet.Add(node, -excess);
      }
      leaders_.Remove(node);
    }
    if (leaders_.Any()) break;
  }
  std::swap(nodes, leaders_);
  return true;
}

bool Ranker::EstimateLocally(const PodClass& pod, const NodeMask& nodes) {
  estimates_.resize(nodes.capacity());
  std::ranges::fill(estimates_, 0);
  unsure_.Reset(nodes.capacity());
  ScoreSheet sheet(estimates_);
  for (const Seat<Scorer>& seat : local_) {
    sheet.set_weight(seat.weight);
    if (!seat.stage->Estimate(pod, nodes, sheet, unsure_)) return false;
  }
  sheet.set_weight(1);
  sheet.Add(nodes, sheet.common());
  return true;
}

void Ranker::ScoreLocally(const PodClass& pod, const NodeMask& nodes, ScoreColumn& scores) {
  scores.resize(nodes.capacity());
  ClearScores(scores, nodes);
  ScoreSheet sheet(scores);
  ScoreWithAll(local_, pod, nodes, sheet);
  sheet.Add(nodes, sheet.common());  // Other nodes were scored in other calls, so nothing is common to all.
}

ScoreSheet Ranker::Score(const PodClass& pod, const NodeMask& nodes, DemandCache::Entry* cached) {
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

ScoreSheet Ranker::ScoreOthers(const PodClass& pod, const NodeMask& nodes, const ScoreColumn& local) {
  ScoreSheet sheet(totals_, &local);
  ScoreWithAll(others_, pod, nodes, sheet);
  heavy_points_.clear();
  for (const Seat<Scorer>& seat : heavy_) {
    const ScoreSheet alone = ScoreAlone(seat, pod, nodes);
    if (alone.IsAtStart()) {
      sheet.AddToAll(alone.common() * seat.weight);
      continue;
    }
    heavy_points_.resize(nodes.capacity());
    for (const NodeId node : nodes) heavy_points_[node] += alone.TotalOf(node) * seat.weight;
    sheet.SetHeavyPoints(heavy_points_);
  }
  return sheet;
}

ScoreSheet Ranker::ScoreAlone(const Seat<Scorer>& seat, const PodClass& pod, const NodeMask& nodes) {
  zeros_.resize(nodes.capacity());
  ScoreSheet sheet(alone_, &zeros_);
  seat.stage->Score(pod, nodes, sheet);
  return sheet;
}

ScoreTable Ranker::ScoreByPlugin(const PodClass& pod, const NodeMask& nodes) {
  ScoreTable table;
  if (nodes.None()) return table;
  for (const Seat<Scorer>& seat : all_) {
    const ScoreSheet alone = ScoreAlone(seat, pod, nodes);
    ScoreTable::Row& row =
        table.rows.emplace_back(ScoreTable::Row{seat.name, IdVector<NodeId, int32_t>(nodes.capacity())});
    for (const NodeId node : nodes) row.points[node] = alone.TotalOf(node) * seat.weight;
  }
  return table;
}

}  // namespace stowage
