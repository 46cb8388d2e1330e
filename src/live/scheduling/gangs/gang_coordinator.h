#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "live/scheduling/gangs/bind_barrier.h"
#include "live/scheduling/gangs/kept_room.h"
#include "live/scheduling/pod_queue.h"
#include "live/scheduling/preemptor.h"
#include "live/scheduling/status_reporter.h"
#include "schedule/gangs/gang_scheduler.h"

namespace stowage {

inline constexpr Duration kDefaultGangReserveAfter = std::chrono::minutes(5);

// The live scheduler's part for gangs. Members are in its queue like other pods, and whichever comes up brings the
// rest. A gang that has too few members is gated, and one that has waited long for nodes has room kept for it.
class GangCoordinator {
 public:
  // The steps that a member shares with any other pod.
  class Host {
   public:
    virtual ~Host() = default;
    virtual void Enqueue(PodId pod) = 0;
    virtual void Wake(EventMask events) = 0;
    // The pod is placed. Its bind is held until the binder is told to release it.
    virtual void StartHeldBinding(PodId pod) = 0;
    virtual void Renominate(PodId pod, std::optional<NodeId> node) = 0;
    // Ends the nominations to the node that have a lower priority.
    virtual void DisplaceNominees(NodeId node, int32_t priority) = 0;
    // For a pod that does not fit: gives up the devices of an earlier attempt, where they now keep it off nodes.
    virtual void Deallocate(PodId pod) = 0;
    virtual void CountAttempt(PodId pod, std::string_view result) = 0;
  };
  struct Parts {
    Scheduler& scheduler;
    PodQueue& queue;
    Binder& binder;
    Preemptor& preemptor;
    StatusReporter& statuses;
  };

  GangCoordinator(Host& host, Parts parts, Duration reserve_after);

  // Some dialects count the members that have succeeded. They are watched once Note has heard of any group.
  WatchSpec SucceededPods() const;
  void Note(const Change& change);

  // These two return false for a pod that the host must deal with.
  bool Enqueue(PodId pod, Instant now);
  bool Attempt(PodId pod, Instant now);
  // For a pod in no gang, before it is tried: opens the room that is not kept from it. Returns whether any changed.
  bool OpenRoomTo(PodId pod);
  // A member of a gang that this leaves stranded keeps its claim to the node.
  void OnBindFailed(PodId pod, std::string_view node);
  // A group's object has come, gone or changed its rules.
  void OnGroupChange() { next_review_ = earliest_review_; }

  // Around the attempts of a turn. The second returns whether it closed any room.
  Instant BeforeAttempts(Instant now);
  bool AfterAttempts() { return room_.Close(); }

 private:
  // A gang that has pending members.
  struct Waiter {
    std::string group;                      // The key of one of its own, through which it is found again.
    std::optional<Instant> complete_since;  // Since when it has had enough members.
    Instant quiet_until;                    // More members may be on their way, so it is early to say that they lack.
    bool is_overdue = false;
    std::string message;
  };
  struct Turn {
    const Gang& gang;
    std::string key;
    Waiter& waiter;
    std::vector<PodId> queued;  // The members that it answers for.
    std::vector<PodId> pods;    // Those that may be placed.
    Instant now;
  };

  // Whether a controller has yet to make its claims, or the like.
  bool AwaitsObjects(PodId pod) const;
  bool AwaitsRelease(PodId nominee) const;
  std::vector<PodId> PlaceableMembers(const Gang& gang) const;
  std::vector<PodId> QueuedMembers(const Gang& gang) const;
  void Decide(Turn& turn);
  void AwaitMembers(Turn& turn);
  void Bind(Turn& turn, std::span<const PodId> placed);
  void Preempt(Turn& turn, const GangPlacement& placement, std::span<const Site> sites);
  void Refuse(Turn& turn);
  void Park(Turn& turn, EventMask events, bool urgent = false);
  void Report(Waiter& waiter, std::span<const PodId> pods, const std::string& message);
  void KeepRoom(const Turn& turn, std::span<const Site> sites);
  void AdvanceBarrier();
  // Looks at each waiting gang for what no event tells of. False for one that waits no more.
  bool Review(const std::string& key, Waiter& waiter, Instant now);

  Host& host_;
  Scheduler& scheduler_;
  Cluster& cluster_;
  PodQueue& queue_;
  Binder& binder_;
  Preemptor& preemptor_;
  StatusReporter& statuses_;
  const Duration reserve_after_;

  GangScheduler gangs_{scheduler_};
  KeptRoom room_{cluster_};
  BindBarrier barrier_{cluster_, binder_};
  std::map<std::string, Waiter> waiters_;  // By Gang::Key.
  std::shared_ptr<std::atomic<bool>> has_groups_ = std::make_shared<std::atomic<bool>>();
  Instant next_review_;
  Instant earliest_review_;  // So that reviews take at most a tenth of the time.
};

}  // namespace stowage
