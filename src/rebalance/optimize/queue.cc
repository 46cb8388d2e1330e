#include "rebalance/optimize/queue.h"

#include <algorithm>
#include <ranges>

#include "schedule/gangs/gang_scheduler.h"

namespace stowage {
namespace {

// Each member beyond the minimum waits alone, after the others.
void AddGangWaiters(Cluster& cluster, const Gang& gang, std::vector<PodId> members, std::vector<Waiter>& waiters) {
  Waiter minimum{.priority = gang.priority, .topology = gang.required_topology};
  if (minimum.topology.empty() && gang.groups.size() == 1) minimum.topology = gang.groups[0]->rules.required_topology;
  std::vector<PodId> spare;
  if (cluster.nodes().size() > 0) {
    Trial counting(cluster);
    for (const PodId pod : members) counting.Place(pod, *cluster.nodes().all().begin());
    for (size_t i = members.size(); i-- > 0;) {
      if (!gang.HasMinimum(cluster, {&members[i], 1})) continue;
      counting.Unplace(members[i]);
      spare.push_back(members[i]);
      members.erase(members.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  minimum.pods = std::move(members);
  if (!minimum.pods.empty()) waiters.push_back(std::move(minimum));
  for (const PodId pod : std::views::reverse(spare)) waiters.push_back({{pod}, gang.priority});
}

}  // namespace

PendingQueue ReadQueue(Scheduler& scheduler, const std::function<bool(PodId)>& is_favoured) {
  Cluster& cluster = scheduler.cluster();
  const GangScheduler gangs(scheduler);
  PendingQueue queue;
  FlatSet<PodId> seen;
  for (const PodId pod : PendingInQueueOrder(scheduler)) {
    if (seen.contains(pod)) continue;
    std::optional<std::string> why = scheduler.WhySkipped(cluster.ClassOf(pod));
    if (const std::optional<Gang> gang = why ? std::nullopt : GangOf(cluster, pod)) {
      std::vector<PodId> members = gangs.PendingMembers(*gang);
      why = gangs.WhyWaits(*gang, members);
      std::erase_if(members, [&](PodId member) { return !seen.insert(member).second; });
      if (is_favoured) std::ranges::stable_partition(members, is_favoured);
      for (const PodId member : why ? members : std::vector<PodId>()) queue.skipped.push_back({member, *why});
      if (!why) AddGangWaiters(cluster, *gang, std::move(members), queue.waiters);
      continue;
    }
    if (!why && cluster.NominationOf(pod) && scheduler.Decide(pod).kind == Decision::Kind::kAwaitsVictims)
      why = "it has preempted pods on " + cluster.nodes().NameOf(*cluster.NominationOf(pod));
    if (why) {
      queue.skipped.push_back({pod, std::move(*why)});
    } else {
      queue.waiters.push_back({{pod}, cluster.ClassOf(pod).priority});
    }
  }
  return queue;
}

bool PlaceWaiter(Scheduler& scheduler, Trial& trial, const Waiter& waiter, NodeMask nodes) {
  const PodId pod = waiter.pods[0];
  if (const std::optional<Gang> gang = GangOf(scheduler.cluster(), pod)) {
    Trial attempt(trial.cluster());
    const GangOptions options{.may_preempt = false, .nodes = std::move(nodes)};
    if (GangScheduler(scheduler).Place(attempt, *gang, waiter.pods, options).placed.size() < waiter.pods.size())
      return false;
    attempt.Commit();
    return true;
  }
  scheduler.FindNodesThatFit(pod, nodes);
  if (nodes.None()) return false;
  const std::optional<NodeId> nomination = scheduler.cluster().NominationOf(pod);
  scheduler.Place(trial, pod, nomination && nodes.Has(*nomination) ? *nomination : scheduler.SelectHost(pod, nodes));
  return true;
}

std::string WhyUnplaced(Scheduler& scheduler, const Waiter& waiter) {
  const std::optional<Gang> gang = GangOf(scheduler.cluster(), waiter.pods[0]);
  if (!gang) return scheduler.Diagnose(waiter.pods[0]).Message();
  GangScheduler gangs(scheduler);
  const std::optional<std::string> why = gangs.WhyWaits(*gang, waiter.pods);
  return why ? *why : gangs.Diagnose(*gang, waiter.pods).message;
}

// One placement can let another pod in, by affinity or spread, so it goes round until nothing changes.
std::vector<const Waiter*> PlaceWaiters(Scheduler& scheduler, Trial& trial, std::vector<const Waiter*> waiters) {
  const Cluster& cluster = scheduler.cluster();
  std::vector<const Waiter*> placed;
  for (size_t before = 0; before != waiters.size();) {
    before = waiters.size();
    FlatSet<ClassId> refused;
    std::erase_if(waiters, [&](const Waiter* waiter) {
      const ClassId id = cluster.ClassOf(waiter->pods[0]).id;
      if (refused.contains(id) && !cluster.NominationOf(waiter->pods[0])) return false;
      const bool fits = PlaceWaiter(scheduler, trial, *waiter, cluster.nodes().all());
      fits ? placed.push_back(waiter) : static_cast<void>(refused.insert(id));
      return fits;
    });
  }
  return placed;
}

void PlaceQueue(Scheduler& scheduler, Trial& trial) {
  const PendingQueue queue = ReadQueue(scheduler);
  std::vector<const Waiter*> waiters;
  waiters.reserve(queue.waiters.size());
  for (const Waiter& waiter : queue.waiters) waiters.push_back(&waiter);
  PlaceWaiters(scheduler, trial, std::move(waiters));
}

}  // namespace stowage
