#include "rebalance/policy/evictor.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {
namespace {

// A manifest's owners have no uid.
std::string OwnerKey(const Pod& pod, const OwnerReference& owner) {
  return owner.uid.empty() ? owner.kind + " " + ObjectKey(pod.meta.ns, owner.name) : owner.uid;
}

bool HasRoomFor(const Cluster& cluster, const PodResources& resources, NodeId node) {
  return std::ranges::all_of(resources.amounts, [&](const PodResources::Amount& amount) {
    return amount.requested == 0 || amount.requested <= cluster.resources()[amount.resource].Free(node);
  });
}

bool ShunsPodOn(const Cluster& cluster, PodId id, NodeId node) {
  return std::ranges::any_of(cluster.pod(id).spec->affinity, [&](const AffinityTerm& term) {
    return term.kind == AffinityTerm::Kind::kRequiredAnti && cluster.nodes()[node].meta.labels.Has(term.topology_key) &&
           std::ranges::any_of(cluster.PodsOn(node), [&](PodId other) {
             const ObjectMeta& meta = cluster.pod(other).meta;
             return other != id && Contains(term.pods.namespaces, meta.ns) && term.pods.labels.Matches(meta.labels);
           });
  });
}

}  // namespace

Result<> Evictor::Refresh() {
  fit_nodes_ = cluster_.nodes().Matching(rules_.fit_nodes) & cluster_.nodes().ready();
  pods_by_owner_.reset();
  priority_threshold_ = rules_.priority_threshold;
  const std::string& name = rules_.priority_class;
  if (name.empty() || name == "system-cluster-critical") return {};
  const auto* named = cluster_.objects().Find<PriorityClass>(name);
  if (!named || named->value > EvictorRules::kSystemCriticalPriority) {
    return Fail(R"(DefaultEvictor: priorityThreshold.name: the cluster has no PriorityClass "{}" of at most {}; )"
                "name one that it has, or give a value",
                name, EvictorRules::kSystemCriticalPriority);
  }
  priority_threshold_ = named->value;
  return {};
}

bool Evictor::HasMinReplicas(const Pod& pod) const {
  const OwnerReference& owner = pod.meta.owners[0];
  if (owner.controller) {
    int64_t pods = 0;
    for (const ClassId id : cluster_.classes().OwnedBy(pod.meta.ns, owner.kind, owner.name)) {
      pods += static_cast<int64_t>(cluster_.classes()[id].stored);
      if (pods >= rules_.min_replicas) return true;
    }
    return false;
  }
  // The cluster indexes only controllers, and other owners are rare.
  if (!pods_by_owner_) {
    pods_by_owner_.emplace();
    for (const PodId id : cluster_.AllPods()) {
      const Pod& other = cluster_.pod(id);
      if (cluster_.FindPod(other.meta.Key()) != id) continue;
      for (const OwnerReference& each : other.meta.owners) ++(*pods_by_owner_)[OwnerKey(other, each)];
    }
  }
  return (*pods_by_owner_)[OwnerKey(pod, owner)] >= rules_.min_replicas;
}

std::optional<std::string> Evictor::Filter(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  if (!rules_.chosen.Covers(pod)) return "--namespace or --selector leaves it out";
  if (pod.meta.annotations.Has(kEvictAnnotation)) return std::nullopt;
  if (pod.meta.terminating) return "it is being deleted";
  if (pod.IsStatic()) return "it is a static pod";
  if (std::optional<std::string> protection = Protection(id)) return protection;
  if (rules_.obeys_no_eviction && PrefersNoEviction(pod)) {
    return "it has the prefer-no-eviction annotation, and noEvictionPolicy is Mandatory";
  }
  if (!rules_.scope.Covers(pod)) return "the evictor's namespaces leave it out";
  if (!rules_.pods.Matches(pod.meta.labels)) return "DefaultEvictor's labelSelector does not match it";
  if (rules_.min_replicas > 1 && pod.meta.owners.size() == 1 && !HasMinReplicas(pod)) {
    return fmt::format("its owner has fewer pods than minReplicas ({})", rules_.min_replicas);
  }
  if (rules_.min_age &&
      (!pod.status.started || *pod.status.started > now_ - std::chrono::ceil<std::chrono::seconds>(*rules_.min_age))) {
    return "it is younger than minPodAge";
  }
  return std::nullopt;
}

std::optional<std::string> Evictor::Protection(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  if (rules_.protects_daemon_sets && pod.meta.HasOwnerOfKind("DaemonSet")) {
    return "it belongs to a DaemonSet (protection DaemonSetPods)";
  }
  if (pod.meta.owners.empty() && pod.status.phase != Phase::kFailed) return "it has no owner to replace it";
  if (pod.meta.owners.empty() && rules_.protects_failed_bare) return "it has no owner (protection FailedBarePods)";
  if (rules_.protects_critical && (pod.spec->priority || pod.meta.IsManifest()) &&
      pod.Priority() >= priority_threshold_) {
    return fmt::format("its priority is at least {} (protection SystemCriticalPods)", priority_threshold_);
  }
  if (rules_.protects_local_storage && pod.spec->has_local_storage) {
    return "it has an emptyDir or hostPath volume (protection PodsWithLocalStorage)";
  }
  if (rules_.protects_claims && HasProtectedClaim(pod)) return "it has a volume claim (protection PodsWithPVC)";
  if (rules_.protects_unbudgeted && cluster_.budgets().Covering(cluster_.ClassOf(id)).empty()) {
    return "no disruption budget covers it (protection PodsWithoutPDB)";
  }
  if (rules_.protects_resource_claims && pod.spec->HasResourceClaims()) {
    return "it has resource claims (protection PodsWithResourceClaims)";
  }
  return std::nullopt;
}

bool Evictor::HasProtectedClaim(const Pod& pod) const {
  return std::ranges::any_of(pod.spec->claims, [&](const std::string& name) {
    const auto is_ephemeral = [&](const ClaimTemplate& volume) { return volume.EphemeralName(pod.meta.name) == name; };
    if (std::ranges::any_of(pod.spec->ephemeral_volumes, is_ephemeral)) return false;
    const auto* claim = cluster_.objects().Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, name));
    return rules_.protected_storage_classes.empty() || !claim ||
           Contains(rules_.protected_storage_classes, claim->ClassName());
  });
}

std::optional<std::string> Evictor::PreEvictionFilter(const Pod& pod) const {
  if (rules_.namespaces.SelectsEverything() ||
      rules_.namespaces.Matches(cluster_.objects().NamespaceLabels(pod.meta.ns))) {
    return std::nullopt;
  }
  return "DefaultEvictor's namespaceLabelSelector does not match its namespace";
}

std::optional<std::string> Evictor::WhyFitsNowhereElse(PodId pod, NodeId from) const {
  if (!rules_.node_fit || NodeFit(cluster_, pod, fit_nodes_ - cluster_.nodes().Only(from))) return std::nullopt;
  return "it fits no other node (nodeFit)";
}

bool NodeFit(const Cluster& cluster, PodId pod, NodeMask nodes) {
  const PodClass& pod_class = cluster.ClassOf(pod);
  nodes &= cluster.nodes().Allowed(*pod_class.spec->node_constraints);
  nodes -= cluster.nodes().Barred(*pod_class.spec->tolerations);
  nodes -= cluster.nodes().cordoned();
  for (const NodeId node : nodes) {
    if ((node == cluster.NodeOf(pod) || HasRoomFor(cluster, pod_class.resources, node)) &&
        !ShunsPodOn(cluster, pod, node)) {
      return true;
    }
  }
  return false;
}

}  // namespace stowage
