#pragma once

#include <optional>
#include <string>
#include <vector>

#include "framework/demand_cache.h"
#include "framework/diagnosis.h"
#include "framework/lineup.h"
#include "framework/ranker.h"

namespace stowage {

// Runs one profile's plugins over a cluster as it stands. Nominated pods are the Scheduler's business, not its own.
class Framework {
 public:
  Framework(const Cluster& cluster, Lineup lineup);

  const Lineup& lineup() const { return lineup_; }
  // The profile's instance of a plugin, or null if it does not run as a filter.
  template <class T>
  T* FindFilter() const {
    for (const Seat<Filter>& seat : lineup_.filters) {
      if (auto* found = dynamic_cast<T*>(seat.plugin)) return found;
    }
    return nullptr;
  }

  // Why the pod must not be tried yet, or nothing.
  std::optional<std::string> Hold(const PodClass& pod);

  // Keeps those of `nodes` that pass every filter.
  void KeepFeasible(const PodClass& pod, NodeMask& nodes);
  bool Fits(const PodClass& pod, NodeId node);
  // Given the feasible nodes, keeps those with the highest total score. Scores are relative to the nodes given.
  void KeepBest(const PodClass& pod, NodeMask& nodes);
  // The totals that KeepBest compares. Valid until the next call on this framework.
  ScoreSheet Score(const PodClass& pod, const NodeMask& nodes);
  bool fills_nodes_in_order() const { return fills_nodes_in_order_; }

  // The requests that the filters need free on a node.
  std::vector<Demand::Amount> CountedResources(const PodClass& pod) const;
  // Whether evicting pods from a node that the filters pass could make them fail.
  bool NeedsNeighbours(const PodClass& pod) const;

  // What the pod gets on a feasible node.
  GrantPtr Reserve(const PodClass& pod, NodeId node);

  // The same rules again, with reasons and with scores by plugin.
  Diagnosis Diagnose(const PodClass& pod, const NodeMask& nodes);
  ScoreTable ScoreByPlugin(const PodClass& pod, const NodeMask& feasible) {
    return ranker_.ScoreByPlugin(pod, feasible);
  }

  std::vector<std::string> TakeWarnings();

 private:
  DemandCache::Entry* FindCached(const PodClass& pod, bool may_admit);

  const Cluster& cluster_;
  Lineup lineup_;
  std::vector<Plugin*> local_plugins_;
  std::vector<Filter*> local_filters_;
  std::vector<Filter*> other_filters_;

  bool fills_nodes_in_order_ = false;

  DemandCache cache_;
  Ranker ranker_;
  // Kept for their memory.
  NodeMask stale_;
  NodeMask single_;
};

}  // namespace stowage
