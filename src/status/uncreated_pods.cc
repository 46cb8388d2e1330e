#include "status/uncreated_pods.h"

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>

#include "base/text.h"
#include "controllers/admission.h"
#include "controllers/jobs.h"
#include "controllers/pod_identity.h"
#include "controllers/workload_name.h"

namespace stowage {
namespace {

// The pods of one workload.
struct OwnPods {
  std::vector<PodId> active;
  std::vector<PodId> terminating;
  int32_t succeeded = 0;
};

class UncreatedPodFinder {
 public:
  UncreatedPodFinder(const Cluster& cluster, const QuotasByNamespace& quotas) : cluster_(cluster), quotas_(quotas) {
    for (const PodId id : cluster.AllPods()) {
      const Pod& pod = cluster.pod(id);
      const OwnerReference* owner = pod.meta.Controller();
      if (!owner) continue;
      OwnPods& own = by_controller_[{owner->kind, pod.meta.ns, owner->name}];
      own.succeeded += pod.status.phase == Phase::kSucceeded ? 1 : 0;
      if (!pod.IsFinished()) (pod.meta.terminating ? own.terminating : own.active).push_back(id);
    }
    for (const auto& [controller, own] : by_controller_) {
      if (std::get<0>(controller) != "ReplicaSet" || own.active.empty()) continue;
      std::vector<PodId>& all = by_top_owner_[TopOwnerOf(cluster.pod(own.active[0]), cluster.objects())].active;
      all.insert(all.end(), own.active.begin(), own.active.end());
    }
  }

  std::vector<Risk> Find(const PodScope& scope) const {
    std::map<WorkloadName, Risk> found;
    for (const auto& [key, workload] : cluster_.objects().All<Workload>()) {
      if (!workload.HasTemplate() || workload.meta.terminating || !scope.Covers(workload.pod_template)) continue;
      std::optional<Risk> risk = Judge(workload);
      if (!risk) continue;
      // A Deployment and its ReplicaSet may lack the same pods.
      Risk& kept = found[ShownName(workload)];
      if (std::pair(risk->pods, risk->reason) > std::pair(kept.pods, kept.reason)) kept = std::move(*risk);
    }
    std::vector<Risk> risks;
    risks.reserve(found.size());
    for (auto& [name, risk] : found) risks.push_back(std::move(risk));
    return risks;
  }

 private:
  // What TopOwnerOf would call its pods.
  static WorkloadName ShownName(const Workload& workload) {
    const OwnerReference* owner = workload.kind == "Deployment" ? nullptr : workload.meta.Controller();
    return {workload.meta.ns, owner ? owner->name : workload.meta.name, owner ? owner->kind : workload.kind};
  }

  const OwnPods& PodsOf(const Workload& workload) const {
    const OwnPods* own =
        workload.kind == "Deployment"
            ? FindOrNull(by_top_owner_, ShownName(workload))
            : FindOrNull(by_controller_, Controller{workload.kind, workload.meta.ns, workload.meta.name});
    return own ? *own : none_;
  }

  int64_t CountUnservedNodes(const Workload& daemon_set, const OwnPods& own) const {
    const NodeTable& nodes = cluster_.nodes();
    Pod daemon = daemon_set.pod_template;
    AddDaemonTolerations(daemon);
    NodeMask unserved = nodes.all();
    for (const PodId pod : own.active) {
      if (const std::optional<NodeId> home = nodes.Find(cluster_.pod(pod).HomeNode())) unserved.Set(*home, false);
    }
    int64_t count = 0;
    for (const NodeId node : unserved) count += WantsDaemon(nodes[node], *daemon.spec) ? 1 : 0;
    return count;
  }

  int64_t CountMissing(const Workload& workload, const OwnPods& own) const {
    if (workload.kind == "DaemonSet") return CountUnservedNodes(workload, own);
    if (workload.kind != "Job") return workload.replicas - std::ssize(own.active);
    JobDetails job = workload.job;
    job.succeeded_pods = std::max(job.succeeded_pods, own.succeeded);  // Its status lags behind its pods.
    return PodsWantedBy(job) - std::ssize(own.active);
  }

  std::optional<std::string> WhyRefused(Pod pod, const OwnPods& own) const {
    Admission admission(cluster_.objects());
    // A dump that lists no PriorityClass has left them out, and so proves no class missing.
    const bool lists_classes = !cluster_.objects().All<PriorityClass>().empty();
    if (!own.active.empty() && !lists_classes) admission.LearnFrom(*cluster_.pod(std::ranges::min(own.active)).spec);
    if (const Result<> admitted = admission.Admit(pod); !admitted)
      return lists_classes ? std::optional(admitted.error().message) : std::nullopt;
    if (std::optional<std::string> refusal = admission.WhyRefused(pod)) return refusal;
    const Quotas* quotas = FindOrNull(quotas_, pod.meta.ns);
    return quotas ? quotas->WhyRefused(quotas->ChargeOf(*pod.spec)) : std::nullopt;
  }

  std::optional<Risk> Judge(const Workload& workload) const {
    const OwnPods& own = PodsOf(workload);
    const int64_t missing = CountMissing(workload, own);
    if (missing <= 0) return std::nullopt;
    const WorkloadName name = ShownName(workload);
    const auto risk = [&](std::string reason, std::string command) {
      return Risk{name.kind, name.Key(), static_cast<size_t>(missing), std::move(reason), std::move(command)};
    };
    const bool waits_for_exits =
        workload.kind == "StatefulSet" || workload.kind == "DaemonSet" || workload.job.replaces_only_failed;
    if (waits_for_exits && std::ssize(own.terminating) >= missing) {
      const std::string& pod = cluster_.pod(own.terminating[0]).meta.name;
      return risk(fmt::format("not created while {} is terminating", pod),
                  fmt::format("kubectl describe pod {} -n {}", pod, name.ns));
    }
    const bool is_of_deployment = name.kind == "Deployment";
    if (const std::optional<std::string> refusal = WhyRefused(workload.pod_template, own))
      return risk("not created: " + *refusal,
                  "stowage capacity --workload " + (is_of_deployment ? name.Key() : workload.meta.Key()));
    // A Deployment answers for its ReplicaSets, which count here only for the refused surge of a rollout.
    if (is_of_deployment && workload.kind != "Deployment") return std::nullopt;
    // A StatefulSet in order makes no more pods while one is unready, and that one is the news.
    const bool is_in_order = workload.kind == "StatefulSet" && !workload.stateful_set.parallel.value_or(false);
    if (is_in_order && !std::ranges::all_of(own.active, [&](PodId pod) { return cluster_.pod(pod).IsAvailable(); }))
      return std::nullopt;
    return risk("not created, and the input does not show why", fmt::format("kubectl get events -n {}", name.ns));
  }

  using Controller = std::tuple<std::string_view, std::string_view, std::string_view>;  // Kind, namespace and name.

  const Cluster& cluster_;
  const QuotasByNamespace& quotas_;
  FlatMap<Controller, OwnPods> by_controller_;
  std::map<WorkloadName, OwnPods> by_top_owner_;  // Of the ReplicaSets' pods.
  OwnPods none_;
};

}  // namespace

std::vector<Risk> FindUncreatedPods(const Cluster& cluster, const PodScope& scope, const QuotasByNamespace& quotas) {
  return UncreatedPodFinder(cluster, quotas).Find(scope);
}

}  // namespace stowage
