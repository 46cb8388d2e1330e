#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/caches.h"
#include "framework/diagnosis.h"
#include "framework/equivalence_cache.h"
#include "framework/profile_plugins.h"
#include "framework/score_runner.h"

namespace stowage {

// Runs one profile's plugins over a cluster as it stands. Nominated pods are the Scheduler's business, not its own.
class Framework {
 public:
  Framework(const Cluster& cluster, ProfilePlugins plugins);

  const ProfilePlugins& plugins() const { return plugins_; }
  bool RunsFilter(std::string_view name) const;

  // Why the pod must not be tried yet, or nothing.
  std::optional<Rejection> PreEnqueue(const PodClass& pod);

  // Keeps those of `nodes` that pass every filter.
  void FindNodesThatFit(const PodClass& pod, NodeMask& nodes);
  bool Fits(const PodClass& pod, NodeId node);
  // Given the feasible nodes, keeps those with the highest total score. Scores are relative to the nodes given.
  void KeepTopScored(const PodClass& pod, NodeMask& nodes);
  // The totals that KeepTopScored compares. Valid until the next call on this framework.
  NodeScores Score(const PodClass& pod, const NodeMask& nodes);
  bool fills_nodes_in_order() const { return fills_nodes_in_order_; }
  bool SpreadsPods() const;

  // The requests that the filters need free on a node.
  std::vector<PodResources::Amount> CountedResources(const PodClass& pod) const;
  // Whether evicting pods from a node that the filters pass could make them fail.
  bool RequiresOtherPods(const PodClass& pod) const;
  // The widest of any plugin but the one named.
  PlacementScope PlacementScopeOf(const PodClass& pod, std::string_view except = {}) const;

  // What the pod gets on a feasible node.
  AllocationPtr Reserve(const PodClass& pod, NodeId node);
  // What must happen before a placed pod is bound.
  std::vector<PreBindWork> PreBind(PodId pod);

  // The positions in NominatedPods::classes() of those that can matter to the pod other than by their requests.
  // Valid until the next call.
  const std::vector<size_t>& NominatedClassesThatMatter(const PodClass& pod);

  // The same rules again, with reasons and with scores by plugin.
  Diagnosis Diagnose(const PodClass& pod, const NodeMask& nodes);
  ScoreTable ScoreByPlugin(const PodClass& pod, const NodeMask& feasible) {
    return score_runner_.ScoreByPlugin(pod, feasible);
  }

  std::vector<std::string> TakeWarnings();

 private:
  EquivalenceCache::Entry* FindCached(const PodClass& pod, EquivalenceCache::Admission admission);

  const Cluster& cluster_;
  ProfilePlugins plugins_;
  std::vector<Plugin*> local_plugins_;
  std::vector<EnabledPlugin<FilterPlugin>> local_filters_;
  std::vector<EnabledPlugin<FilterPlugin>> other_filters_;

  bool fills_nodes_in_order_ = false;

  // Where every node has room and estimates find the best, the work is less than the cache's upkeep.
  bool filters_were_quick_ = false;
  bool scores_were_quick_ = false;
  EquivalenceCache cache_;
  ScoreRunner score_runner_;
  KeyedCache<uint64_t, std::vector<size_t>> classes_that_matter_;  // By the pod's class.
  // Kept for their memory.
  NodeMask stale_;
  NodeMask single_;
  std::vector<size_t> repelling_;
};

}  // namespace stowage
