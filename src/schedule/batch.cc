#include "schedule/batch.h"

#include <algorithm>

namespace stowage {
namespace {

// Both are forced inline, since GCC drops the call to a function that only prefetches.
template <class T>
[[gnu::always_inline]] inline void Prefetch(const T& object) {
  constexpr size_t kCacheLine = 64;
  for (size_t offset = 0; offset < sizeof(T); offset += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + offset);
}

// A decision is so short that waiting for its pod's memory would be a large part of it. Each step follows pointers that
// the step before it fetched, one decision earlier.
[[gnu::always_inline]] inline void PrefetchUpcoming(const Cluster& cluster, std::span<const PodId> upcoming) {
  if (upcoming.size() < 3) return;
  Prefetch(cluster.pod(upcoming[2]).meta.name);
  Prefetch(cluster.ClassOf(upcoming[2]));
  const PodClass& second = cluster.ClassOf(upcoming[1]);
  Prefetch(*second.spec);
  Prefetch(second.resources.amounts[1]);
  Prefetch(*cluster.pod(upcoming[1]).meta.name.data());
  const PodClass& next = cluster.ClassOf(upcoming[0]);
  for (const Label& label : next.labels) Prefetch(label.key);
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
      } else if (!TryToPlace(pod)) {
        waiting.push_back({pod, progress()});
      }
    }
    for (size_t before = 0; before != waiting.size();) {
      before = waiting.size();
      std::erase_if(waiting, [&](Waiting& each) { return Retry(each); });
    }
    for (const Waiting& each : waiting) {
      result_.unschedulable.push_back({each.pod, VerdictOn(each.pod).message});
      scheduler_.ProfileOf(each.pod).recorder->FailedScheduling(cluster_.pod(each.pod),
                                                                result_.unschedulable.back().text);
    }
    return std::move(result_);
  }

 private:
  struct Progress {
    size_t placements = 0;
    size_t releases = 0;  // Preemptions, and nominations that ended.

    bool operator==(const Progress&) const = default;
  };
  struct Waiting {
    PodId pod;
    Progress tried_at;
  };
  struct Verdict {
    Progress reached_at;
    std::string message;
    bool may_fit = false;
  };

  Progress progress() const { return {result_.placements.size(), releases_}; }

  // Replicas share one diagnosis, unless a nomination sets one apart.
  const Verdict& VerdictOn(PodId pod) {
    const auto [entry, is_new] =
        verdicts_.try_emplace({cluster_.ClassOf(pod).serial, cluster_.NominationOf(pod) ? Index(pod) + 1 : 0});
    if (is_new || entry->second.reached_at != progress()) {
      const Diagnosis diagnosis = scheduler_.Diagnose(pod);
      // With a new neighbour it may be able to preempt, even where it still does not fit.
      const bool placements_matter = diagnosis.PodAdditionMayResolve() ||
                                     scheduler_.ProfileOf(pod).framework->RequiresOtherPods(cluster_.ClassOf(pod));
      entry->second = {progress(), diagnosis.Message(), diagnosis.feasible.Any() || placements_matter};
    }
    return entry->second;
  }

  bool Retry(Waiting& waiting) {
    const Progress before = std::exchange(waiting.tried_at, progress());
    if (before == progress()) return false;
    return (before.releases != releases_ || VerdictOn(waiting.pod).may_fit) && TryToPlace(waiting.pod);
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
    for (const PodId victim : decision.victims) {
      scheduler_.ProfileOf(pod).recorder->Preempted(cluster_.pod(victim), cluster_.pod(pod),
                                                    cluster_.nodes().NameOf(decision.node));
    }
    return true;
  }

  Scheduler& scheduler_;
  Cluster& cluster_;
  BatchResult result_;
  size_t releases_ = 0;
  FlatMap<std::pair<uint64_t, size_t>, Verdict> verdicts_;
};

}  // namespace

std::vector<PodId> PendingInQueueOrder(const Scheduler& scheduler) {
  struct Queued {
    int64_t rank;
    Time created;  // A manifest has none, and would be created after all that exists.
    PodId pod;
  };
  const Cluster& cluster = scheduler.cluster();
  std::vector<Queued> queue;
  for (const PodId pod : cluster.AllPods()) {
    if (!cluster.IsPending(pod)) continue;
    queue.push_back({scheduler.profiles().queue_sort().SortKey(cluster.ClassOf(pod)),
                     cluster.pod(pod).meta.created.value_or(Time::max()), pod});
  }
  const auto goes_first = [](const Queued& a, const Queued& b) {
    return std::tie(b.rank, a.created, a.pod) < std::tie(a.rank, b.created, b.pod);
  };
  if (!std::ranges::is_sorted(queue, goes_first)) std::ranges::sort(queue, goes_first);
  std::vector<PodId> pods(queue.size());
  std::ranges::transform(queue, pods.begin(), &Queued::pod);
  return pods;
}

BatchResult SchedulePending(Scheduler& scheduler) { return Batch(scheduler).Run(); }

}  // namespace stowage
