#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {

// DefaultEvictor's args.
struct EvictorRules {
  static constexpr int32_t kSystemCriticalPriority = 2'000'000'000;

  bool protects_local_storage = true;
  bool protects_daemon_sets = true;
  bool protects_critical = true;
  bool protects_failed_bare = true;
  bool protects_claims = false;
  bool protects_unbudgeted = false;
  bool protects_resource_claims = false;
  std::vector<std::string> protected_storage_classes;  // Narrows `protects_claims`.

  int32_t priority_threshold = kSystemCriticalPriority;
  std::string priority_class;  // Stands for the threshold, where it is named.
  bool obeys_no_eviction = false;
  Selector pods;
  Selector namespaces;
  PodScope scope;   // Only Koordinator's evictor has one.
  PodScope chosen;  // By --namespace and --selector. Unlike the rest, no annotation overrides it.
  int64_t min_replicas = 0;
  std::optional<Duration> min_age;

  bool node_fit = false;
  Selector fit_nodes;
};

EvictorRules DecodeEvictorRules(Field args);

// Says which pods a profile protects.
class Evictor {
 public:
  // `rules` must outlive it.
  Evictor(const EvictorRules& rules, const Cluster& cluster, Time now) : rules_(rules), cluster_(cluster), now_(now) {}

  // Call it first, and whenever the cluster has changed. Fails if the rules name a PriorityClass that the cluster
  // lacks.
  [[nodiscard]] Result<> Refresh();

  const EvictorRules& rules() const { return rules_; }
  // The nodes that nodeFit may count on.
  const NodeMask& fit_nodes() const { return fit_nodes_; }

  // Why the pod must stay, naming the setting that says so, or nothing.
  std::optional<std::string> Filter(PodId id) const;
  // The same for what upstream asks only once a pod has been chosen, nodeFit aside.
  std::optional<std::string> PreEvictionFilter(const Pod& pod) const;
  // The same for nodeFit, where it is on.
  std::optional<std::string> WhyFitsNowhereElse(PodId pod, NodeId from) const;

 private:
  std::optional<std::string> Protection(PodId id) const;
  bool HasProtectedClaim(const Pod& pod) const;
  bool HasMinReplicas(const Pod& pod) const;

  const EvictorRules& rules_;
  const Cluster& cluster_;
  Time now_;
  NodeMask fit_nodes_;
  int32_t priority_threshold_ = 0;
  mutable std::optional<FlatMap<std::string, int64_t>> pods_by_owner_;
};

// Upstream's nodeFit: a rough test of whether the pod would fit one of `nodes`. Its own node needs no room.
bool NodeFit(const Cluster& cluster, PodId pod, NodeMask nodes);

}  // namespace stowage
