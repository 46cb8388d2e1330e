#pragma once

#include <optional>
#include <string>
#include <vector>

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
  // The profile's instance of a plugin, or null if it does not run as a filter.
  template <class T>
  T* FindFilter() const {
    for (const EnabledPlugin<FilterPlugin>& enabled : plugins_.filters) {
      if (auto* found = dynamic_cast<T*>(enabled.base)) return found;
    }
    return nullptr;
  }

  // Why the pod must not be tried yet, or nothing.
  std::optional<std::string> PreEnqueue(const PodClass& pod);

  // Keeps those of `nodes` that pass every filter.
  void FindNodesThatFit(const PodClass& pod, NodeMask& nodes);
  bool Fits(const PodClass& pod, NodeId node);
  // Given the feasible nodes, keeps those with the highest total score. Scores are relative to the nodes given.
  void KeepTopScored(const PodClass& pod, NodeMask& nodes);
  // The totals that KeepTopScored compares. Valid until the next call on this framework.
  NodeScores Score(const PodClass& pod, const NodeMask& nodes);
  bool fills_nodes_in_order() const { return fills_nodes_in_order_; }

  // The requests that the filters need free on a node.
  std::vector<PodResources::Amount> CountedResources(const PodClass& pod) const;
  // Whether evicting pods from a node that the filters pass could make them fail.
  bool RequiresOtherPods(const PodClass& pod) const;

  // What the pod gets on a feasible node.
  AllocationPtr Reserve(const PodClass& pod, NodeId node);

  // The same rules again, with reasons and with scores by plugin.
  Diagnosis Diagnose(const PodClass& pod, const NodeMask& nodes);
  ScoreTable ScoreByPlugin(const PodClass& pod, const NodeMask& feasible) {
    return score_runner_.ScoreByPlugin(pod, feasible);
  }

  std::vector<std::string> TakeWarnings();

 private:
  EquivalenceCache::Entry* FindCached(const PodClass& pod, bool may_admit);

  const Cluster& cluster_;
  ProfilePlugins plugins_;
  std::vector<Plugin*> local_plugins_;
  std::vector<FilterPlugin*> local_filters_;
  std::vector<FilterPlugin*> other_filters_;

  bool fills_nodes_in_order_ = false;

  EquivalenceCache cache_;
  ScoreRunner score_runner_;
  // Kept for their memory.
  NodeMask stale_;
  NodeMask single_;
};

}  // namespace stowage
