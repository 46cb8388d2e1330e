#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "framework/equivalence_cache.h"
#include "framework/profile_plugins.h"

namespace stowage {

// Each scorer's weighted points for each feasible node.
struct ScoreTable {
  struct Row {
    std::string_view plugin;
    IdVector<NodeId, int32_t> points;
  };

  std::vector<Row> rows;

  int32_t TotalOf(NodeId node) const;
};

// Adds up one profile's scorers. `cached` is the pod's entry in the profile's EquivalenceCache, or null.
//
// To find the best nodes, the node-local scorers first give estimates that are never too low. Only those that lead and
// are unsure need exact scores: if one of the leaders holds, no other node can reach it.
class ScoreRunner {
 public:
  ScoreRunner(std::vector<EnabledPlugin<ScorePlugin>> scorers, FastPaths fast_paths);

  // Returns whether estimates settled it.
  bool KeepTopScored(const PodClass& pod, NodeMask& nodes, EquivalenceCache::Entry* cached);
  // Valid until the next call.
  NodeScores Score(const PodClass& pod, const NodeMask& nodes, EquivalenceCache::Entry* cached);
  ScoreTable ScoreByPlugin(const PodClass& pod, const NodeMask& nodes);

 private:
  // False, with `nodes` as they were, where estimates cannot be had or would settle too little.
  bool KeepTopByUpperBounds(const PodClass& pod, NodeMask& nodes);
  void ScoreLocally(const PodClass& pod, const NodeMask& nodes, ScoreColumn& column);
  // The other scorers' points on top of the `local` ones.
  NodeScores ScoreOthers(const PodClass& pod, const NodeMask& nodes, const ScoreColumn& local);
  // One scorer's points, not yet weighted.
  NodeScores ScoreAlone(const EnabledPlugin<ScorePlugin>& enabled, const PodClass& pod, const NodeMask& nodes);

  FastPaths fast_paths_;
  std::vector<EnabledPlugin<ScorePlugin>> all_;
  std::vector<EnabledPlugin<ScorePlugin>> local_;
  std::unique_ptr<ScoreEstimator> estimator_;  // For all of `local_`, or null.
  std::vector<EnabledPlugin<ScorePlugin>> others_;
  std::vector<EnabledPlugin<ScorePlugin>> heavy_;  // Their weights would overflow a ScoreColumn.

  // Kept for their memory.
  NodeMask unsure_;
  NodeMask leaders_;
  NodeMask stale_;
  std::vector<NodeId> unsure_leaders_;
  ScoreColumn zeros_;
  ScoreColumn estimates_;
  ScoreColumn exact_;
  ScoreColumn alone_;
  ScoreColumn totals_;
  IdVector<NodeId, int32_t> heavy_points_;
};

}  // namespace stowage
