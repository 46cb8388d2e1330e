#include "status/risks.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "controllers/quota.h"
#include "explain/brief_cause.h"
#include "gangs/gang.h"
#include "schedule/batch.h"
#include "schedule/pod_lookup.h"
#include "status/uncreated_pods.h"

namespace stowage {
namespace {

void PutMostPodsFirst(std::vector<Risk>& risks) { std::ranges::stable_sort(risks, std::greater(), &Risk::pods); }

// Whether it is meant to keep serving, as a Job or a DaemonSet's pod on a lost node is not.
bool KeepsReplicas(const WorkloadName& workload) {
  constexpr std::string_view kOthers[] = {"Pod", "Job", "CronJob", "DaemonSet"};
  return !Contains(kOthers, workload.kind);
}

std::string WhyNotStarted(const Pod& pod) {
  for (const ContainerStatus& container : pod.status.containers) {
    const std::string& reason = container.waiting_reason;
    if (!reason.empty() && reason != "PodInitializing") return "has a node, and has not started: " + reason;
  }
  return "has a node, and has not started";
}

class RiskFinder {
 public:
  RiskFinder(Scheduler& scheduler, const PodScope& scope)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), scope_(scope) {
    std::vector<PodId> pods = cluster_.AllPods();
    std::erase_if(pods, [&](PodId id) {
      const Pod& pod = cluster_.pod(id);
      return pod.IsFinished() || pod.meta.terminating || !scope.Covers(pod);
    });
    workloads_ = GroupByWorkload(cluster_, pods);
  }

  Risks Find() && {
    FindConcentrated();
    FindSpentBudgets();
    const QuotasByNamespace quotas = ChargeQuotas();
    FindSpentQuotas(quotas);
    risks_.pending = FindUncreatedPods(cluster_, scope_, quotas);
    FindPending();  // Last, since it changes the cluster.
    return std::move(risks_);
  }

 private:
  void FindConcentrated() {
    const NodeTable& nodes = cluster_.nodes();
    const auto zone_of = [&](NodeId node) { return nodes[node].meta.labels.Value(kZoneLabel); };
    std::set<std::string_view> zones;
    for (const NodeId node : nodes.all()) zones.insert(zone_of(node));
    zones.erase("");
    for (const auto& [workload, pods] : workloads_) {
      if (!KeepsReplicas(workload)) continue;
      std::vector<NodeId> hosts;
      for (const PodId pod : pods) {
        if (const std::optional<NodeId> node = cluster_.NodeOf(pod)) hosts.push_back(*node);
      }
      risks_.single_replicas += hosts.size() == 1 ? 1 : 0;
      if (hosts.size() < 2) continue;
      const auto add = [&](std::string_view where, std::string_view place, std::string_view target) {
        risks_.concentrated.push_back({workload.kind, workload.Key(), hosts.size(),
                                       fmt::format("all {} {}", where, place),
                                       fmt::format("stowage drill outage --nodes {}", target)});
      };
      const std::string_view zone = zone_of(hosts[0]);
      if (nodes.size() > 1 && std::ranges::count(hosts, hosts[0]) == std::ssize(hosts)) {
        add("on", "one node", nodes.NameOf(hosts[0]));
      } else if (zones.size() > 1 && !zone.empty() && std::ranges::count(hosts, zone, zone_of) == std::ssize(hosts)) {
        add("in", zone, fmt::format("{}={}", kZoneLabel, zone));
      }
    }
    PutMostPodsFirst(risks_.concentrated);
  }

  void FindSpentBudgets() {
    const DisruptionBudgets& budgets = cluster_.budgets();
    std::map<std::string, Risk> spent;
    for (const WorkloadPods& group : workloads_) {
      for (const PodId pod : group.pods) {
        if (!cluster_.NodeOf(pod)) continue;
        for (const BudgetId id : budgets.Covering(cluster_.ClassOf(pod))) {
          if (budgets.Allowed(id) > 0) continue;
          const PodDisruptionBudget& budget = budgets[id];
          Risk& risk = spent[budget.meta.Key()];
          if (risk.pods++ > 0) continue;
          const std::string rule = budget.max_unavailable ? "maxUnavailable " + budget.max_unavailable->ToString()
                                   : budget.min_available ? "minAvailable " + budget.min_available->ToString()
                                                          : "it sets no limit, and its status allows nothing";
          risk = {"PodDisruptionBudget", budget.meta.Key(), 1, rule,
                  "stowage drill drain --nodes " + cluster_.pod(pod).node_name};
        }
      }
    }
    for (auto& [key, risk] : spent) risks_.budgets.push_back(std::move(risk));
    PutMostPodsFirst(risks_.budgets);
  }

  QuotasByNamespace ChargeQuotas() const {
    QuotasByNamespace all;
    for (const auto& [key, quota] : cluster_.objects().All<ResourceQuota>()) {
      if (scope_.included.empty() || Contains(scope_.included, quota.meta.ns))
        all.try_emplace(quota.meta.ns, cluster_.objects(), quota.meta.ns);
    }
    FlatMap<std::pair<uint64_t, bool>, Quotas::Charge> charges;  // By class, and whether the pod has finished.
    for (const PodId id : cluster_.AllPods()) {
      const Pod& pod = cluster_.pod(id);
      Quotas* quotas = FindOrNull(all, pod.meta.ns);
      if (!quotas) continue;
      const auto [charge, is_new] = charges.try_emplace({cluster_.ClassOf(id).serial, pod.IsFinished()});
      if (is_new) charge->second = quotas->ChargeOf(*pod.spec, !pod.IsFinished());
      quotas->Add(charge->second);
    }
    return all;
  }

  void FindSpentQuotas(const QuotasByNamespace& all) {
    constexpr double kNearlySpent = 0.8;  // From here on, a rollout's usual surge of a quarter may not fit.
    std::map<std::string_view, std::vector<const WorkloadPods*>> by_namespace;
    for (const WorkloadPods& group : workloads_) by_namespace[group.workload.ns].push_back(&group);
    std::vector<std::pair<double, Risk>> ranked;
    for (const auto& [ns, quotas] : all) {
      const std::vector<const WorkloadPods*>& own = by_namespace[ns];
      if (own.empty() && !scope_.labels.SelectsEverything()) continue;
      size_t pods = 0;
      for (const WorkloadPods* group : own) pods += group->pods.size();
      const auto largest = std::ranges::max_element(own, {}, [](const WorkloadPods* group) {
        return std::pair(KeepsReplicas(group->workload), group->pods.size());
      });
      const std::string command = own.empty() ? fmt::format("kubectl describe quota -n {}", ns)
                                              : "stowage capacity --workload " + (*largest)->workload.Key();
      for (const Quotas::Quota& quota : quotas.all()) {
        const auto share = [&](const Quotas::Line& line) {
          return line.hard > 0 ? static_cast<double>(UseOfLine(quota, line)) / static_cast<double>(line.hard) : 0;
        };
        const auto line = std::ranges::max_element(quota.lines, {}, share);
        if (line == quota.lines.end() || share(*line) < kNearlySpent) continue;
        const std::string reason = fmt::format("{} is at {} of {}", line->name, line->Format(UseOfLine(quota, *line)),
                                               line->Format(line->hard));
        ranked.emplace_back(share(*line), Risk{"ResourceQuota", quota.key, pods, reason, command});
      }
    }
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<double, Risk>::first);
    for (auto& [share, risk] : ranked) risks_.quotas.push_back(std::move(risk));
  }

  // Its status also counts objects that Stowage does not read.
  int64_t UseOfLine(const Quotas::Quota& quota, const Quotas::Line& line) const {
    const std::optional<Quantity> reported = cluster_.objects().Find<ResourceQuota>(quota.key)->used.Find(line.name);
    if (!reported || *reported <= line.QuantityOf(line.used)) return line.used;
    return line.QuantityOf(1) == Quantity::FromMillis(1) ? reported->Millis() : reported->Units();
  }

  void FindPending() {
    const BatchResult batch = SchedulePending(scheduler_);
    FlatMap<PodId, std::string> reasons;  // Empty where the pod is yet to be diagnosed.
    for (const auto& [pod, message] : batch.unschedulable) reasons[pod] = GangOf(cluster_, pod) ? message : "";
    for (const auto& [pod, reason] : batch.skipped) reasons[pod] = reason;
    for (const Placement& each : batch.placements) {
      if (each.preempted.empty()) {
        risks_.pods_that_would_fit += scope_.Covers(cluster_.pod(each.pod)) ? 1 : 0;
      } else {
        reasons[each.pod] =
            "fits only by preempting " + TopOwnerOf(cluster_.pod(each.preempted[0]), cluster_.objects()).Key();
      }
    }
    for (const auto& [workload, pods] : workloads_) {
      std::vector<PodId> stuck;
      std::ranges::copy_if(pods, std::back_inserter(stuck), [&](PodId pod) { return reasons.contains(pod); });
      if (!stuck.empty()) {
        std::string& reason = reasons[stuck[0]];
        if (reason.empty()) reason = BriefCause(scheduler_, stuck[0], scheduler_.Diagnose(stuck[0]));
        AddPending(workload, stuck.size(), reason);
      }
      stuck.clear();
      std::ranges::copy_if(pods, std::back_inserter(stuck), [&](PodId pod) { return cluster_.pod(pod).AwaitsStart(); });
      if (!stuck.empty()) AddPending(workload, stuck.size(), WhyNotStarted(cluster_.pod(stuck[0])));
    }
    PutMostPodsFirst(risks_.pending);
    FindVictims(batch);
  }

  // The pods that preempt them may be out of scope.
  void FindVictims(const BatchResult& batch) {
    FlatMap<PodId, PodId> preemptors;
    for (const Placement& each : batch.placements) {
      for (const PodId victim : each.preempted) preemptors[victim] = each.pod;
    }
    if (preemptors.empty()) return;
    const auto is_victim = [&](PodId pod) { return preemptors.contains(pod); };
    for (const auto& [workload, pods] : workloads_) {
      const auto first = std::ranges::find_if(pods, is_victim);
      if (first == pods.end()) continue;
      const std::string preemptor = TopOwnerOf(cluster_.pod(preemptors[*first]), cluster_.objects()).Key();
      risks_.preempted.push_back({workload.kind, workload.Key(),
                                  static_cast<size_t>(std::ranges::count_if(pods, is_victim)),
                                  "to make room for " + preemptor, "stowage explain " + preemptor});
    }
    PutMostPodsFirst(risks_.preempted);
  }

  void AddPending(const WorkloadName& workload, size_t pods, std::string reason) {
    risks_.pending.push_back(
        {workload.kind, workload.Key(), pods, std::move(reason), "stowage explain " + workload.Key()});
  }

  Scheduler& scheduler_;
  const Cluster& cluster_;
  const PodScope& scope_;
  std::vector<WorkloadPods> workloads_;  // With their pods that are in scope, and neither finished nor terminating.
  Risks risks_;
};

}  // namespace

Risks FindRisks(Scheduler& scheduler, const PodScope& scope) { return RiskFinder(scheduler, scope).Find(); }

}  // namespace stowage
