#include "live/scheduling/gangs/gang_coordinator.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace stowage {
namespace {

constexpr Duration kReviewPeriod = std::chrono::seconds(1);
// Each member may lack something else, so nearly any change can help a gang.
constexpr EventMask kAllButNewPods = ~ClusterEvents::kPodAdded;

QueueAge AgeOf(const QueueRank& gang) { return {gang.is_stranded ? Time::min() : gang.created, true}; }

}  // namespace

GangCoordinator::GangCoordinator(Host& host, Parts parts, Duration reserve_after)
    : host_(host),
      scheduler_(parts.scheduler),
      cluster_(parts.scheduler.cluster()),
      queue_(parts.queue),
      binder_(parts.binder),
      preemptor_(parts.preemptor),
      statuses_(parts.statuses),
      reserve_after_(reserve_after) {}

WatchSpec GangCoordinator::SucceededPods() const {
  return {.kind = &kSucceededPodKind,
          .field_selector = "status.phase=Succeeded",
          .optional = true,
          .is_wanted = has_groups_};
}

void GangCoordinator::Note(const Change& change) {
  const auto* pod = change.object.As<Pod>();
  if (pod ? MayNameGroup(*pod) : change.object.Is<PodGroup>()) *has_groups_ = true;
}

bool GangCoordinator::Enqueue(PodId pod, Instant now) {
  const std::optional<Gang> gang = GangOf(cluster_, pod);
  if (!gang || scheduler_.WhySkipped(cluster_.ClassOf(pod), true) != gang->unusable) return false;
  const QueueRank rank = QueueRank::Of(cluster_, *gang);
  queue_.Activate(pod, rank.priority, now, AgeOf(rank));
  return true;
}

bool GangCoordinator::OpenRoomTo(PodId pod) {
  return !room_.empty() && room_.OpenTo({.priority = cluster_.ClassOf(pod).priority,
                                         .created = cluster_.pod(pod).meta.created.value_or(Time::max())});
}

bool GangCoordinator::AwaitsObjects(PodId pod) const {
  return std::ranges::any_of(scheduler_.ProfileOf(pod).framework->plugins().pre_enqueues,
                             [&](const auto& enabled) { return enabled.plugin->AwaitsObjects(cluster_.ClassOf(pod)); });
}

bool GangCoordinator::AwaitsRelease(PodId nominee) const {
  const std::optional<NodeId> node = cluster_.NominationOf(nominee);
  return node &&
         std::ranges::any_of(scheduler_.ProfileOf(nominee).framework->plugins().deallocators, [&](const auto& enabled) {
           return enabled.plugin->AwaitsRelease(cluster_.ClassOf(nominee), *node);
         });
}

std::vector<PodId> GangCoordinator::PlaceableMembers(const Gang& gang) const {
  std::vector<PodId> pods = gangs_.PendingMembers(gang, true);
  // One that the binder has is pending only if its node has gone, which the binder has yet to find out.
  std::erase_if(pods, [&](PodId pod) { return binder_.Has(pod) || AwaitsObjects(pod); });
  return pods;
}

std::vector<PodId> GangCoordinator::QueuedMembers(const Gang& gang) const {
  std::vector<PodId> queued;
  for (const GroupPtr& group : gang.groups) {
    const PodClass* previous = nullptr;
    bool is_own = false;
    for (const PodId pod : group->members) {
      if (!cluster_.IsPending(pod) || binder_.Has(pod) || !queue_.StateOf(pod)) continue;
      if (const PodClass& member = cluster_.ClassOf(pod); std::exchange(previous, &member) != &member) {
        // A group that is linked to, and does not link back, is a gang by itself too.
        const std::optional<Gang> own = GangOf(cluster_, member);
        is_own = own && own->groups.size() == gang.groups.size() &&
                 scheduler_.WhySkipped(member, true) == own->unusable && (own->unusable || !AwaitsObjects(pod));
      }
      if (is_own) queued.push_back(pod);
    }
  }
  return queued;
}

bool GangCoordinator::Attempt(PodId pod, Instant now) {
  const std::optional<Gang> gang = GangOf(cluster_, pod);
  if (!gang) return false;
  const Instant started = Clock::now();
  const std::string key = gang->Key();
  Turn turn{*gang, key, waiters_[key], QueuedMembers(*gang), PlaceableMembers(*gang), now};
  turn.waiter.group = cluster_.index<Groups>().Of(cluster_.ClassOf(pod))->key;
  Decide(turn);
  if (cluster_.NodeOf(pod)) return true;
  queue_.ChargeGangs(Clock::now() - started, now);
  // Something has come to bar it alone since it was queued.
  if (std::ranges::count(turn.queued, pod) == 0) host_.Enqueue(pod);
  return true;
}

void GangCoordinator::Decide(Turn& turn) {
  if (gangs_.WhyWaits(turn.gang, turn.pods)) return AwaitMembers(turn);
  turn.waiter.complete_since = turn.waiter.complete_since.value_or(turn.now);
  // Tried before its victims are seen to leave, it would choose more.
  if (std::ranges::any_of(turn.pods, [&](PodId pod) { return preemptor_.Has(pod); }))
    return Park(turn, ClusterEvents::kPodRemoved, true);
  // A member whose write has failed sits out its backoff. If the gang needs it, it brings the others when it returns.
  std::erase_if(turn.pods, [&](PodId pod) { return queue_.BacksOffAfterError(pod); });
  if (turn.pods.empty() || gangs_.WhyWaits(turn.gang, turn.pods)) return Park(turn, ClusterEvents::kPodRemoved);

  room_.OpenTo(QueueRank::Of(cluster_, turn.gang), turn.key);
  GangPlacement placement;
  std::vector<Site> sites;
  {
    Trial trial(cluster_);
    placement = gangs_.Place(trial, turn.gang, turn.pods);
    for (const PodId pod : placement.placed) sites.push_back({pod, *cluster_.NodeOf(pod)});
    if (placement.victims.empty()) trial.Commit();
  }
  const bool fits = !sites.empty() && placement.victims.empty();
  if (!fits && std::ranges::any_of(turn.pods, [&](PodId pod) { return AwaitsRelease(pod); }))
    return Park(turn, kAllButNewPods, true);
  if (sites.empty()) return Refuse(turn);
  return fits ? Bind(turn, placement.placed) : Preempt(turn, placement, sites);
}

void GangCoordinator::AwaitMembers(Turn& turn) {
  turn.waiter.complete_since.reset();
  turn.waiter.is_overdue = false;
  turn.waiter.quiet_until = turn.now + kReviewPeriod;
  KeepRoom(turn, {});
  for (const PodId pod : turn.queued) {
    preemptor_.Forget(pod);
    host_.Renominate(pod, std::nullopt);
    if (queue_.StateOf(pod) != PodQueue::State::kGated) queue_.Gate(pod);
  }
}

void GangCoordinator::Bind(Turn& turn, std::span<const PodId> placed) {
  KeepRoom(turn, {});
  for (const PodId pod : placed) queue_.Take(pod, turn.now);
  barrier_.Add(turn.gang, placed);
  for (const PodId pod : placed) host_.StartHeldBinding(pod);
  turn.waiter = {.group = turn.waiter.group, .complete_since = turn.now};
  const auto is_placed = [&](PodId pod) { return cluster_.NodeOf(pod).has_value(); };
  std::erase_if(turn.pods, is_placed);
  std::erase_if(turn.queued, is_placed);
  if (!turn.pods.empty()) Refuse(turn);
  AdvanceBarrier();
}

void GangCoordinator::Preempt(Turn& turn, const GangPlacement& placement, std::span<const Site> sites) {
  FlatMap<PodId, NodeId> nodes;
  std::vector<Site> outranked;
  for (const Site& site : sites) {
    nodes.emplace(site.pod, site.node);
    // Its own nomination would not hold the node against all that the gang may preempt.
    if (cluster_.ClassOf(site.pod).priority < turn.gang.priority) outranked.push_back(site);
    if (!placement.awaits_victims) host_.DisplaceNominees(site.node, turn.gang.priority);
  }
  for (const PodId pod : turn.pods) {
    const NodeId* node = FindOrNull(nodes, pod);
    host_.Renominate(pod, node ? std::optional(*node) : std::nullopt);
  }
  KeepRoom(turn, outranked);
  Report(turn.waiter, turn.queued,
         fmt::format("gang {}: it starts once the pods that it preempts have left.", turn.gang.Title()));
  Park(turn, kAllButNewPods, true);
  if (placement.awaits_victims) return;
  queue_.Take(sites[0].pod, turn.now);
  preemptor_.Start(sites[0].pod, placement.victims);
}

void GangCoordinator::Refuse(Turn& turn) {
  for (const PodId pod : turn.pods) {
    host_.Renominate(pod, std::nullopt);
    host_.Deallocate(pod);
  }
  GangRefusal refusal = gangs_.Diagnose(turn.gang, turn.pods);
  turn.waiter.is_overdue = turn.now - *turn.waiter.complete_since >= reserve_after_;
  const bool is_starving = turn.waiter.is_overdue && !turn.gang.HasMinimum(cluster_);
  const std::vector<Site> sites = is_starving ? gangs_.PlanRoom(turn.gang, turn.pods) : std::vector<Site>();
  KeepRoom(turn, sites);
  if (!sites.empty()) refusal.message += " Room is kept for the gang as other pods leave.";
  Report(turn.waiter, turn.queued, refusal.message);
  Park(turn, kAllButNewPods | (refusal.diagnosis.PodAdditionMayResolve() ? ClusterEvents::kPodAdded : 0));
}

void GangCoordinator::Park(Turn& turn, EventMask events, bool urgent) {
  const QueueRank rank = QueueRank::Of(cluster_, turn.gang);
  for (const PodId pod : turn.queued) {
    if (preemptor_.Has(pod) || queue_.BacksOffAfterError(pod)) continue;
    queue_.Take(pod, turn.now);
    queue_.SetRank(pod, rank.priority, AgeOf(rank));
    host_.CountAttempt(pod, "unschedulable");
    queue_.AddUnschedulable(pod, events, urgent);
  }
}

void GangCoordinator::Report(Waiter& waiter, std::span<const PodId> pods, const std::string& message) {
  const bool is_news = std::exchange(waiter.message, message) != message;
  for (const PodId pod : pods) {
    if (queue_.BacksOffAfterError(pod)) continue;
    if (is_news || !statuses_.Has(pod))
      scheduler_.ProfileOf(pod).recorder->FailedScheduling(cluster_.pod(pod), message);
    statuses_.Report(pod, StatusReporter::Reason::kUnschedulable, message);
  }
}

void GangCoordinator::KeepRoom(const Turn& turn, std::span<const Site> sites) {
  if (sites.empty() && room_.empty()) return;
  if (room_.Keep(turn.key, QueueRank::Of(cluster_, turn.gang), sites)) host_.Wake(ClusterEvents::kPodRemoved);
}

void GangCoordinator::OnBindFailed(PodId pod, std::string_view node) {
  const std::optional<Gang> gang = GangOf(cluster_, pod);
  if (gang && !barrier_.Holds(*gang) && gang->IsStranded(cluster_)) cluster_.Nominate(pod, cluster_.nodes().Find(node));
}

void GangCoordinator::AdvanceBarrier() {
  const std::vector<PodId> unplaced = barrier_.Advance();
  if (unplaced.empty()) return;
  binder_.Recheck();  // Another pod may have been waiting for its turn to write a claim.
  host_.Wake(ClusterEvents::kPodRemoved);
  for (const PodId pod : unplaced) host_.Enqueue(pod);
}

Instant GangCoordinator::BeforeAttempts(Instant now) {
  AdvanceBarrier();
  if (now < next_review_) return next_review_;
  const Instant started = Clock::now();
  for (auto entry = waiters_.begin(); entry != waiters_.end();) {
    const bool waits = Review(entry->first, entry->second, now);
    if (!waits && room_.Keep(entry->first, {}, {})) host_.Wake(ClusterEvents::kPodRemoved);
    entry = waits ? std::next(entry) : waiters_.erase(entry);
  }
  earliest_review_ = now + 10 * (Clock::now() - started);
  return next_review_ = std::max(earliest_review_, now + kReviewPeriod);
}

bool GangCoordinator::Review(const std::string& key, Waiter& waiter, Instant now) {
  Groups& index = cluster_.index<Groups>();
  const std::optional<PodId> any = index.AnyMemberOf(waiter.group);
  if (!any) return false;
  const auto is_queued = [&](PodId pod) {
    return cluster_.IsPending(pod) &&
           queue_.StateOf(pod).value_or(PodQueue::State::kInFlight) != PodQueue::State::kInFlight;
  };
  const std::optional<Gang> gang = GangOf(cluster_, *any);
  if (!gang || gang->Key() != key) {
    for (const PodId pod : index.Of(cluster_.ClassOf(*any))->members) {
      if (is_queued(pod)) host_.Enqueue(pod);
    }
    return false;
  }
  const std::vector<PodId> queued = QueuedMembers(*gang);
  const std::optional<std::string> why = gangs_.WhyWaits(*gang, PlaceableMembers(*gang));
  const bool falls_due = waiter.complete_since && !waiter.is_overdue && now - *waiter.complete_since >= reserve_after_;
  if (why.has_value() == waiter.complete_since.has_value() || falls_due) {
    const auto member =
        std::ranges::find_if(queued, [&](PodId pod) { return is_queued(pod) && !queue_.BacksOffAfterError(pod); });
    if (member != queued.end()) host_.Enqueue(*member);
  } else if (why && now >= waiter.quiet_until) {
    const bool is_told =
        waiter.message == *why && std::ranges::all_of(queued, [&](PodId pod) { return statuses_.Has(pod); });
    if (!is_told) Report(waiter, queued, *why);
  }
  return !queued.empty();
}

}  // namespace stowage
