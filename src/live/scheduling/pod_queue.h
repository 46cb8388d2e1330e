#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/flat_map.h"
#include "base/ids.h"
#include "live/scheduling/cluster_events.h"

namespace stowage {

// What decides between a gang and anything else that has its sort key: the older goes first.
struct QueueAge {
  Time created;
  bool in_gang = false;
};

// The pods that wait for a node. A pod that did not fit is unschedulable until something happens that could help it,
// and then sits out what is left of its backoff. A wake costs only the pods that it moves.
// Gangs share one backoff, so that they come back in their order. There is none unless trying them takes much time.
class PodQueue {
 public:
  // A pod is kInFlight from Pop until it is given another state: while it is being bound, or making room for itself.
  enum class State { kActive, kBackoff, kUnschedulable, kGated, kInFlight };

  struct Attempts {
    Instant first_active;
    Instant last_attempt;
    int32_t count = 0;
  };

  // In case a change that could help went unnoticed.
  static constexpr Duration kLongestUnschedulable = std::chrono::minutes(5);

  PodQueue(Duration initial_backoff, Duration max_backoff, Duration longest_unschedulable = kLongestUnschedulable)
      : initial_backoff_(initial_backoff), max_backoff_(max_backoff), longest_unschedulable_(longest_unschedulable) {}

  std::optional<State> StateOf(PodId pod) const;
  const Attempts& AttemptsOf(PodId pod) const { return entries_.at(pod).attempts; }
  size_t Count(State state) const { return counts_.at(static_cast<size_t>(state)); }
  // How many pods have come to each state since the last call, by kube-scheduler's name for what brought them.
  using Arrivals = std::map<std::pair<State, std::string_view>, size_t>;
  Arrivals TakeArrivals() { return std::exchange(arrivals_, {}); }

  // Adds a pod, or moves one that is known. Higher keys go first, then those that have been active longest.
  void Activate(PodId pod, int64_t sort_key, Instant now, QueueAge age = {});
  // For when it is next active.
  void SetRank(PodId pod, int64_t sort_key, QueueAge age);
  // `events` may open its gate.
  void Gate(PodId pod, EventMask events = 0);
  // The gated pods that one of `events` concerns. They stay gated.
  std::vector<PodId> GatedOn(EventMask events) const;
  void Remove(PodId pod);

  // The next active pod. There must be one.
  PodId Pop(Instant now);
  // Begins an attempt out of turn, unless the pod is in flight already.
  void Take(PodId pod, Instant now);
  // After an error. From its second, a pod goes behind all others, whatever its key: pods that always fail could
  // otherwise use up the rate limit.
  void BackOff(PodId pod, Instant now);
  bool BacksOffAfterError(PodId pod) const;
  // An attempt to place a gang took this long, and failed.
  void ChargeGangs(Duration spent, Instant now);
  // It waits for one of `events`. An urgent pod skips its backoff when it wakes.
  void AddUnschedulable(PodId pod, EventMask events, bool urgent = false);
  void Wake(EventMask events);

  // Activates the pods whose time has come, and returns when the next one's will.
  Instant Advance(Instant now);

 private:
  struct Position {
    int64_t order = 0;
    Time created;  // Only among the active gangs.
    uint64_t serial = 0;
    PodId pod{};

    auto operator<=>(const Position&) const = default;
  };
  using Queue = std::set<Position>;

  struct Entry {
    State state = State::kInFlight;
    bool urgent = false;
    bool has_erred = false;  // In its last attempt.
    int32_t errors = 0;
    int64_t sort_key = 0;
    QueueAge age;
    Queue* queue = nullptr;
    Queue::iterator position;
    Attempts attempts;
  };

  Entry& EntryOf(PodId pod);
  void Move(PodId pod, State state, std::string_view event = {}, Queue* queue = nullptr, int64_t order = 0);
  void Reactivate(PodId pod, Instant now, std::string_view event);
  void StartBackoff(PodId pod, Instant from, std::string_view event);
  Duration BackoffAfter(int32_t attempts) const;

  Duration initial_backoff_;
  Duration max_backoff_;
  Duration longest_unschedulable_;
  FlatMap<PodId, Entry> entries_;
  Queue active_;
  Queue active_gangs_;
  Queue backoff_;                             // In order of when it ends, as are the unschedulable ones.
  std::map<EventMask, Queue> unschedulable_;  // By what wakes them.
  std::map<EventMask, Queue> gated_;
  Instant gangs_due_;
  std::array<size_t, 5> counts_{};
  Arrivals arrivals_;
  uint64_t serial_ = 0;
};

}  // namespace stowage
