#include "deploy/gang_capacity.h"

#include <algorithm>
#include <map>
#include <vector>

#include "deploy/capacity.h"
#include "schedule/gangs/gang_scheduler.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

void ConfineToBestDomainOf(Replicas& replicas, std::span<const GroupPtr> groups, const std::string& key) {
  if (key.empty()) return;
  const Cluster& cluster = replicas.cluster();
  NodeMask open = replicas.domain();
  KeepDomainOfMembers(cluster, groups, key, open);
  Replicas unbound = replicas.WithoutGang();
  const Capacity anywhere = MeasureCapacity(unbound);
  const Topology& topology = cluster.nodes().TopologyOf(key);
  std::map<Domain, int64_t> room;
  for (const NodeCapacity& row : anywhere.nodes) {
    if (open.Has(row.node)) room[topology.DomainOf(row.node)] += row.capacity;
  }
  NodeMask best = cluster.nodes().None();
  if (!room.empty())
    topology.AddNodesOf(std::ranges::max_element(room, {}, [](const auto& each) { return each.second; })->first, best);
  replicas.ConfineTo(best & open);
}

bool StartsOneByOne(const Replicas& replicas) {
  const Workload& workload = replicas.workload_template().workload;
  return workload.kind == "StatefulSet" && !workload.stateful_set.parallel.value_or(false);
}

// Adds, unplaced, those of `count` replicas that its gang would have to start with.
void AddFirstMembers(Replicas& replicas, Trial& trial, int64_t count) {
  const int64_t needed = StartsOneByOne(replicas) ? 1 : std::max(replicas.gang()->Minimum(), 1);
  for (int64_t i = 0; i < std::min({count, needed, int64_t{limits::kReplicas}}); ++i)
    replicas.Add(trial, static_cast<size_t>(i));
}

std::optional<std::string> WhyTooFewMembers(const Replicas& replicas, const Gang& gang) {
  const GangScheduler gangs(replicas.scheduler());
  std::optional<std::string> why = gangs.WhyWaits(gang, gangs.PendingMembers(gang));
  if (why && StartsOneByOne(replicas))
    *why += "; a StatefulSet makes one pod at a time unless its podManagementPolicy is Parallel";
  return why;
}

}  // namespace

void ConfineToBestDomain(Replicas& replicas) {
  const std::optional<Gang> gang = replicas.gang();
  if (!gang) return;
  const GroupPtr group = replicas.cluster().index<Groups>().Of(replicas.pod_class());
  const std::string own_key = group->rules.required_topology;
  ConfineToBestDomainOf(replicas, gang->groups, gang->required_topology);
  ConfineToBestDomainOf(replicas, {&group, 1}, own_key);
}

std::optional<std::string> WhyGangWouldWait(Replicas& replicas, int64_t count) {
  if (!replicas.gang()) return std::nullopt;
  Trial trial(replicas.cluster());
  AddFirstMembers(replicas, trial, count);
  const Gang gang = *replicas.gang();
  if (std::optional<std::string> why = WhyTooFewMembers(replicas, gang)) return why;
  GangScheduler gangs(replicas.scheduler());
  const std::vector<PodId> pods = gangs.PendingMembers(gang);
  if (pods.empty() || gang.HasMinimum(trial.cluster()) ||
      !gangs.Place(trial, gang, pods, {.may_preempt = false}).placed.empty())
    return std::nullopt;
  return gangs.Diagnose(gang, pods).message;
}

std::optional<std::string> WhyGangsAreNotTried(std::span<Replicas> workloads, std::span<const int64_t> counts) {
  Cluster& cluster = workloads[0].cluster();
  Trial trial(cluster);
  for (size_t i = 0; i < workloads.size(); ++i) {
    if (workloads[i].gang()) AddFirstMembers(workloads[i], trial, counts[i]);
  }
  for (const Replicas& replicas : workloads) {
    const std::optional<Gang> gang = replicas.gang();
    if (!gang) continue;
    if (std::optional<std::string> why = WhyTooFewMembers(replicas, *gang)) return why;
    const GroupPtr group = cluster.index<Groups>().Of(replicas.pod_class());
    if (Headcount::OfPlaced(cluster, *group).total() > 0) continue;
    if (const std::optional<std::string> lack = LackOfMinResources(cluster, *group))
      return fmt::format("gang {}: the cluster is {} short of its minResources", group->Title(), *lack);
  }
  return std::nullopt;
}

}  // namespace stowage
