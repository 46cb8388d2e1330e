#include "deploy/gang_capacity.h"

#include <algorithm>
#include <map>
#include <vector>

#include "deploy/capacity.h"
#include "schedule/gangs/gang_scheduler.h"
#include "syntax/limits.h"

namespace stowage {

void ConfineToBestDomain(Replicas& replicas) {
  const std::optional<Gang> gang = replicas.gang();
  if (!gang) return;
  const Cluster& cluster = replicas.cluster();
  const GroupPtr group = cluster.index<Groups>().Of(replicas.pod_class());
  const std::string key = group->rules.required_topology;
  if (key.empty()) return;

  NodeMask open = replicas.domain();
  KeepDomainOfMembers(cluster, {&group, 1}, key, open);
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
  replicas.ConfineTo(best);
}

std::optional<std::string> WhyGangWouldWait(Replicas& replicas, int64_t count) {
  std::optional<Gang> gang = replicas.gang();
  if (!gang) return std::nullopt;
  Trial trial(replicas.cluster());
  const int64_t tried = std::min({count, std::max<int64_t>(gang->Minimum(), 1), int64_t{limits::kReplicas}});
  for (int64_t i = 0; i < tried; ++i) gang = GangOf(trial.cluster(), replicas.Add(trial, static_cast<size_t>(i)));
  GangScheduler gangs(replicas.scheduler());
  const std::vector<PodId> pods = gangs.PendingMembers(*gang);
  if (std::optional<std::string> why = gangs.WhyWaits(*gang, pods)) return why;
  if (pods.empty() || gang->HasMinimum(trial.cluster()) ||
      !gangs.Place(trial, *gang, pods, {.may_preempt = false}).placed.empty())
    return std::nullopt;
  return gangs.Diagnose(*gang, pods).message;
}

}  // namespace stowage
