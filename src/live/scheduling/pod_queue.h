#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/flat_map.h"
#include "base/ids.h"

namespace stowage {

// The pods that wait for a node. A pod that did not fit is parked until something happens that could help it, and then
// sits out what is left of its backoff. A wake costs only the pods that it moves.
class PodQueue {
 public:
  // A pod is kInFlight from Pop until it is given another place: while it is being bound, or making room for itself.
  enum class State { kActive, kBackoff, kUnschedulable, kGated, kInFlight };

  struct History {
    Instant first_active;
    Instant last_attempt;
    int32_t attempts = 0;
  };

  // In case a change that could help went unnoticed.
  static constexpr Duration kLongestUnschedulable = std::chrono::minutes(5);

  PodQueue(Duration initial_backoff, Duration max_backoff)
      : initial_backoff_(initial_backoff), max_backoff_(max_backoff) {}

  std::optional<State> StateOf(PodId pod) const;
  const History& HistoryOf(PodId pod) const { return entries_.at(pod).history; }
  size_t Count(State state) const { return counts_.at(static_cast<size_t>(state)); }
  // How many pods have come to a place since the last call.
  size_t TakeArrivals(State state) { return std::exchange(arrivals_.at(static_cast<size_t>(state)), 0); }

  // Adds a pod, or moves one that is known. Higher ranks go first, then those that have been active longest.
  void Activate(PodId pod, int64_t sort_key, Instant now);
  void Gate(PodId pod);
  void Remove(PodId pod);

  std::optional<PodId> Pop(Instant now);
  void BackOff(PodId pod, Instant now);
  // `wakers` are bits, as in Wakers. An urgent pod skips its backoff when it wakes.
  void AddUnschedulable(PodId pod, unsigned wakers, bool urgent = false);
  void Wake(unsigned wakers);

  // Activates the pods whose time has come, and returns when the next one's will.
  Instant Advance(Instant now);

 private:
  struct Ticket {
    int64_t order = 0;
    uint64_t serial = 0;
    PodId pod{};

    auto operator<=>(const Ticket&) const = default;
  };
  using Line = std::set<Ticket>;

  struct Entry {
    State state = State::kInFlight;
    bool urgent = false;
    int64_t sort_key = 0;
    Line* line = nullptr;
    Line::iterator ticket;
    History history;
  };

  Entry& EntryOf(PodId pod);
  void Move(PodId pod, State state, Line* line = nullptr, int64_t order = 0);
  Duration BackoffAfter(int32_t attempts) const;

  Duration initial_backoff_;
  Duration max_backoff_;
  FlatMap<PodId, Entry> entries_;
  Line active_;
  Line backoff_;                            // In order of when it ends, as are the parked lines.
  std::map<unsigned, Line> unschedulable_;  // By what wakes them.
  std::array<size_t, 5> counts_{};
  std::array<size_t, 5> arrivals_{};
  uint64_t serial_ = 0;
};

}  // namespace stowage
