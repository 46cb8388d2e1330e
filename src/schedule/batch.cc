#include "schedule/batch.h"

#include <algorithm>
#include <memory>

#include "base/prefetch.h"
#include "schedule/gangs/gang_scheduler.h"

namespace stowage {
namespace {

// A decision is so short that waiting for its pod's memory would be a large part of it. Each step follows pointers that
// the step before it fetched, one decision earlier.
[[gnu::always_inline]] inline void PrefetchUpcoming(const Cluster& cluster, std::span<const PodId> upcoming) {
  if (upcoming.size() < 3) return;
  Prefetch(&cluster.pod(upcoming[2]).meta.name);
  Prefetch(&cluster.ClassOf(upcoming[2]));
  Prefetch(&cluster.ClassOf(upcoming[1]).spec->scheduler_name);
  Prefetch(cluster.pod(upcoming[1]).meta.name.data());
  Prefetch(cluster.ClassOf(upcoming[0]).spec->scheduler_name.data());
}

class Batch {
 public:
  explicit Batch(Scheduler& scheduler) : scheduler_(scheduler), cluster_(scheduler.cluster()) {}

  BatchResult Run() {
    std::vector<Waiting> waiting;
    const std::vector<PodId> queue = PendingInQueueOrder(scheduler_);
    result_.placements.reserve(queue.size());
    for (const PodId& pod : queue) {
      PrefetchUpcoming(cluster_, {&pod + 1, queue.data() + queue.size()});
      if (std::optional<std::string> reason = scheduler_.WhySkipped(cluster_.ClassOf(pod))) {
        result_.skipped.push_back({pod, std::move(*reason)});
      } else if (MayNameGroup(cluster_.ClassOf(pod)) && IsDecidedWithGang(pod, waiting)) {
        continue;
      } else if (!TryToPlace(pod)) {
        waiting.push_back({pod, progress()});
      }
    }
    for (size_t before = 0; before != waiting.size();) {
      before = waiting.size();
      std::erase_if(waiting, [&](Waiting& each) { return Retry(each); });
    }
    for (const Waiting& each : waiting) {
      if (each.gang) {
        RefuseGang(*each.gang);
      } else {
        Refuse(each.pod, VerdictOn(each.pod).message);
      }
    }
    return std::move(result_);
  }

 private:
  struct Progress {
    size_t placements = 0;
    size_t releases = 0;  // Preemptions, and nominations that ended.

    bool operator==(const Progress&) const = default;
  };
  struct WaitingGang {
    Gang gang;
    std::vector<PodId> pods;
    std::vector<PodId> own;  // Those that it answers for if it is refused.
  };
  struct Waiting {
    PodId pod;
    Progress tried_at;
    std::shared_ptr<WaitingGang> gang;  // If it is set, this stands for all of the gang.
  };
  struct Verdict {
    Progress reached_at;
    std::string message;
    bool may_fit = false;
    bool names_pod = false;
  };

  Progress progress() const { return {result_.placements.size(), releases_}; }

  // Replicas share one diagnosis, unless a nomination sets one apart.
  const Verdict& VerdictOn(PodId pod) {
    const auto [entry, is_new] =
        verdicts_.try_emplace({cluster_.ClassOf(pod).serial, cluster_.NominationOf(pod) ? Index(pod) + 1 : 0});
    if (is_new || entry->second.names_pod || entry->second.reached_at != progress()) {
      const Diagnosis diagnosis = scheduler_.Diagnose(pod);
      // With a new neighbour it may be able to preempt, even where it still does not fit.
      const bool placements_matter = diagnosis.PodAdditionMayResolve() ||
                                     scheduler_.ProfileOf(pod).framework->RequiresOtherPods(cluster_.ClassOf(pod));
      entry->second = {progress(), diagnosis.Message(), diagnosis.feasible.Any() || placements_matter,
                       diagnosis.names_pod};
    }
    return entry->second;
  }

  bool Retry(Waiting& waiting) {
    const Progress before = std::exchange(waiting.tried_at, progress());
    if (before == progress()) return false;
    if (waiting.gang)
      return (before.releases != releases_ || MayNeedNeighbours(*waiting.gang)) && TryToPlace(*waiting.gang);
    return (before.releases != releases_ || VerdictOn(waiting.pod).may_fit) && TryToPlace(waiting.pod);
  }

  void Refuse(PodId pod, const std::string& message) {
    result_.unschedulable.push_back({pod, message});
    scheduler_.ProfileOf(pod).recorder->FailedScheduling(cluster_.pod(pod), message);
  }

  // A gang is decided when its first member comes up. False for a pod that stands alone.
  bool IsDecidedWithGang(PodId pod, std::vector<Waiting>& waiting) {
    if (decided_members_.contains(pod)) return true;
    std::optional<Gang> gang = GangOf(cluster_, pod);
    if (!gang) return false;
    WaitingGang whole{.pods = gangs_.PendingMembers(*gang)};
    whole.gang = std::move(*gang);
    const std::optional<std::string> reason = gangs_.WhyWaits(whole.gang, whole.pods);
    if (!reason && TryToPlace(whole)) return true;
    for (const PodId member : whole.pods) {
      // A group that is linked to, and does not link back, is a gang by itself too, and gets its own turn.
      const std::optional<Gang> own = whole.gang.groups.size() > 1 ? GangOf(cluster_, member) : whole.gang;
      if (own && own->Key() == whole.gang.Key() && decided_members_.insert(member).second) whole.own.push_back(member);
    }
    if (!reason) {
      waiting.push_back({pod, progress(), std::make_shared<WaitingGang>(std::move(whole))});
      return true;
    }
    for (const PodId member : whole.own) result_.skipped.push_back({member, *reason});
    return true;
  }

  // Whether a pod that was placed since could let it fit, as by affinity or spread.
  bool MayNeedNeighbours(const WaitingGang& waiting) const {
    return std::ranges::any_of(waiting.pods, [&](PodId pod) {
      const PodSpec& spec = *cluster_.ClassOf(pod).spec;
      return !spec.spread.empty() || scheduler_.ProfileOf(pod).framework->RequiresOtherPods(cluster_.ClassOf(pod));
    });
  }

  // Returns whether all its pods are placed.
  bool TryToPlace(WaitingGang& waiting) {
    DropPlaced(waiting);
    const bool had_nominee =
        std::ranges::any_of(waiting.pods, [&](PodId pod) { return cluster_.NominationOf(pod).has_value(); });
    Trial trial(cluster_);
    GangPlacement done = gangs_.Place(trial, waiting.gang, waiting.pods);
    if (done.placed.empty()) return waiting.pods.empty();
    decided_members_.insert(done.placed.begin(), done.placed.end());
    const size_t first = result_.placements.size();
    for (const PodId pod : done.placed) {
      const NodeId node = *cluster_.NodeOf(pod);
      scheduler_.ProfileOf(pod).recorder->Scheduled(cluster_.pod(pod), cluster_.nodes().NameOf(node));
      result_.placements.push_back({.pod = pod, .node = node, .allocation = cluster_.AllocationOf(pod)});
    }
    trial.Commit();
    if (had_nominee || !done.victims.empty()) ++releases_;
    RecordPreemption(done.placed[0], done.victims);
    result_.placements[first].preempted = std::move(done.victims);
    result_.placements[first].broken_budgets = done.broken_budgets;
    DropPlaced(waiting);
    return waiting.pods.empty();
  }

  void DropPlaced(WaitingGang& waiting) const {
    for (auto* pods : {&waiting.pods, &waiting.own})
      std::erase_if(*pods, [&](PodId pod) { return cluster_.NodeOf(pod).has_value(); });
  }

  void RefuseGang(WaitingGang& waiting) {
    DropPlaced(waiting);
    if (waiting.own.empty()) return;
    // It may have lost members to a preemption since it was tried.
    std::optional<std::string> message = gangs_.WhyWaits(waiting.gang, waiting.pods);
    if (!message) message = gangs_.Diagnose(waiting.gang, waiting.pods).message;
    for (const PodId pod : waiting.own) Refuse(pod, *message);
  }

  // A victim that this batch had placed has no nodeName. It most likely ran where the preemptor now does.
  void RecordPreemption(PodId pod, std::span<const PodId> victims) {
    for (const PodId id : victims) {
      const Pod& victim = cluster_.pod(id);
      const std::string& node =
          victim.node_name.empty() ? cluster_.nodes().NameOf(*cluster_.NodeOf(pod)) : victim.node_name;
      scheduler_.ProfileOf(pod).recorder->Preempted(victim, cluster_.pod(pod), node);
    }
  }

  bool TryToPlace(PodId pod) {
    Decision decision = scheduler_.Decide(pod);
    if (decision.kind == Decision::Kind::kDoesNotFit) return false;
    if (decision.kind == Decision::Kind::kFits) {
      cluster_.Place(pod, decision.node, std::move(decision.allocation));
    } else if (!EvictAndPlace(pod, decision)) {
      return false;
    }
    if (cluster_.NominationOf(pod)) {
      cluster_.Nominate(pod, std::nullopt);
      ++releases_;
    }
    scheduler_.ProfileOf(pod).recorder->Scheduled(cluster_.pod(pod), cluster_.nodes().NameOf(decision.node));
    result_.placements.push_back(
        {pod, decision.node, std::move(decision.victims), decision.broken_budgets, cluster_.AllocationOf(pod)});
    return true;
  }

  // Offline, victims go at once.
  bool EvictAndPlace(PodId pod, const Decision& decision) {
    Trial trial(cluster_);
    const bool already_charged = decision.kind == Decision::Kind::kAwaitsVictims;
    for (const PodId victim : decision.victims) already_charged ? trial.Unplace(victim) : trial.Evict(victim);
    NodeMask node = cluster_.nodes().Only(decision.node);
    scheduler_.FindNodesThatFit(pod, node);
    if (node.None()) return false;
    scheduler_.Place(trial, pod, decision.node);
    trial.Commit();
    ++releases_;
    RecordPreemption(pod, decision.victims);
    return true;
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  GangScheduler gangs_{scheduler_};
  FlatSet<PodId> decided_members_;
  BatchResult result_;
  size_t releases_ = 0;
  FlatMap<std::pair<uint64_t, size_t>, Verdict> verdicts_;
};

}  // namespace

std::vector<PodId> PendingInQueueOrder(const Scheduler& scheduler) {
  struct Queued {
    QueueRank rank;
    PodId first;  // Of its gang, which keeps the members together.
    PodId pod;

    auto operator<=>(const Queued&) const = default;
  };
  const Cluster& cluster = scheduler.cluster();
  std::vector<Queued> queue;
  FlatMap<const Group*, std::optional<Queued>> by_group;
  const std::vector<PodId> all = cluster.AllPods();
  queue.reserve(all.size());
  for (const PodId pod : all) {
    if (!cluster.IsPending(pod)) continue;
    const PodClass& pod_class = cluster.ClassOf(pod);
    Queued& own = queue.emplace_back(Queued{{.priority = scheduler.profiles().queue_sort().SortKey(pod_class),
                                             .created = cluster.pod(pod).meta.created.value_or(Time::max())},
                                            pod,
                                            pod});
    if (!MayNameGroup(pod_class)) continue;
    const auto [entry, is_new] = by_group.try_emplace(cluster.index<Groups>().Of(pod_class).get());
    if (const std::optional<Gang> gang = is_new ? GangOf(cluster, pod_class) : std::nullopt)
      entry->second = {QueueRank::Of(cluster, *gang), pod, pod};
    if (entry->second) own = {entry->second->rank, entry->second->first, pod};
  }
  if (!std::ranges::is_sorted(queue)) std::ranges::sort(queue);
  std::vector<PodId> pods(queue.size());
  std::ranges::transform(queue, pods.begin(), &Queued::pod);
  return pods;
}

BatchResult SchedulePending(Scheduler& scheduler) { return Batch(scheduler).Run(); }

}  // namespace stowage
