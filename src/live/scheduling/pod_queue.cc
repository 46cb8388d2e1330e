#include "live/scheduling/pod_queue.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace stowage {
namespace {

constexpr std::string_view kAttemptFailed = "ScheduleAttemptFailure";

std::string_view EventName(EventMask events) {
  if ((events & ClusterEvents::kNodeChanged) != 0) return "NodeUpdate";
  if ((events & ClusterEvents::kPodRemoved) != 0) return "AssignedPodDelete";
  return (events & ClusterEvents::kPodAdded) != 0 ? "AssignedPodAdd" : "ObjectUpdate";
}

int64_t Ticks(Instant time) { return time.time_since_epoch().count(); }

}  // namespace

std::optional<PodQueue::State> PodQueue::StateOf(PodId pod) const {
  const Entry* entry = FindOrNull(entries_, pod);
  return entry ? std::optional(entry->state) : std::nullopt;
}

PodQueue::Entry& PodQueue::EntryOf(PodId pod) {
  const auto [found, is_new] = entries_.try_emplace(pod);
  if (is_new) ++counts_.at(static_cast<size_t>(State::kInFlight));
  return found->second;
}

void PodQueue::Move(PodId pod, State state, std::string_view event, Queue* queue, int64_t order) {
  Entry& entry = EntryOf(pod);
  if (entry.queue) entry.queue->erase(entry.position);
  --counts_.at(static_cast<size_t>(entry.state));
  ++counts_.at(static_cast<size_t>(state));
  if (queue) ++arrivals_[{state, event}];
  entry.state = state;
  entry.queue = queue;
  const Time created = queue == &active_gangs_ ? entry.age.created : Time();
  if (queue) entry.position = queue->insert({order, created, ++serial_, pod}).first;
}

void PodQueue::SetRank(PodId pod, int64_t sort_key, QueueAge age) {
  Entry& entry = entries_.at(pod);
  entry.sort_key = sort_key;
  entry.age = age;
}

void PodQueue::Activate(PodId pod, int64_t sort_key, Instant now, QueueAge age) {
  const bool is_new = !entries_.contains(pod);
  const Entry& entry = EntryOf(pod);
  if (entry.state == State::kActive && entry.sort_key == sort_key && !age.in_gang && !entry.age.in_gang) return;
  SetRank(pod, sort_key, age);
  Reactivate(pod, now, is_new ? "UnschedulablePodAdd" : "UnschedulablePodUpdate");
}

void PodQueue::Reactivate(PodId pod, Instant now, std::string_view event) {
  Entry& entry = entries_.at(pod);
  if (entry.attempts.count == 0) entry.attempts.first_active = now;
  // The complement reverses the order, and cannot overflow.
  Move(pod, State::kActive, event, entry.age.in_gang ? &active_gangs_ : &active_,
       entry.errors > 1 ? std::numeric_limits<int64_t>::max() : ~entry.sort_key);
}

void PodQueue::Gate(PodId pod, EventMask events) { Move(pod, State::kGated, "UnschedulablePodAdd", &gated_[events]); }

std::vector<PodId> PodQueue::GatedOn(EventMask events) const {
  std::vector<PodId> pods;
  for (const auto& [awaited, queue] : gated_) {
    if ((awaited & events) != 0) std::ranges::transform(queue, std::back_inserter(pods), &Position::pod);
  }
  return pods;
}

void PodQueue::Remove(PodId pod) {
  if (!entries_.contains(pod)) return;
  Move(pod, State::kInFlight);
  --counts_.at(static_cast<size_t>(State::kInFlight));
  entries_.erase(pod);
}

PodId PodQueue::Pop(Instant now) {
  const auto rank_of = [&](const Queue& queue) {
    const Position& first = *queue.begin();
    return std::tuple(first.order, entries_.at(first.pod).age.created, first.serial);
  };
  const bool is_gang = !active_gangs_.empty() && (active_.empty() || rank_of(active_gangs_) < rank_of(active_));
  const PodId pod = (is_gang ? active_gangs_ : active_).begin()->pod;
  Take(pod, now);
  return pod;
}

void PodQueue::Take(PodId pod, Instant now) {
  Entry& entry = EntryOf(pod);
  if (entry.state == State::kInFlight) return;
  Move(pod, State::kInFlight);
  if (entry.attempts.first_active == Instant()) entry.attempts.first_active = now;
  entry.has_erred = false;
  entry.attempts.last_attempt = now;
  ++entry.attempts.count;
}

bool PodQueue::BacksOffAfterError(PodId pod) const {
  const Entry* entry = FindOrNull(entries_, pod);
  return entry && entry->state == State::kBackoff && entry->has_erred;
}

// Gangs that do not fit get a fifth of the time, and may save up a little of it.
void PodQueue::ChargeGangs(Duration spent, Instant now) {
  gangs_due_ = std::max(gangs_due_, now - std::chrono::seconds(2)) + 5 * spent;
}

Duration PodQueue::BackoffAfter(int32_t attempts) const {
  Duration backoff = initial_backoff_;
  while (--attempts > 0 && backoff < max_backoff_) backoff *= 2;
  return std::min(backoff, max_backoff_);
}

void PodQueue::BackOff(PodId pod, Instant now) {
  Entry& entry = entries_.at(pod);
  ++entry.errors;
  entry.has_erred = true;
  StartBackoff(pod, now, kAttemptFailed);
}

void PodQueue::StartBackoff(PodId pod, Instant from, std::string_view event) {
  Move(pod, State::kBackoff, event, &backoff_, Ticks(from + BackoffAfter(AttemptsOf(pod).count)));
}

void PodQueue::AddUnschedulable(PodId pod, EventMask events, bool urgent) {
  entries_.at(pod).urgent = urgent;
  Move(pod, State::kUnschedulable, kAttemptFailed, &unschedulable_[events],
       Ticks(AttemptsOf(pod).last_attempt + longest_unschedulable_));
}

void PodQueue::Wake(EventMask events) {
  for (auto& [awaited, queue] : unschedulable_) {
    while ((awaited & events) != 0 && !queue.empty()) {
      const PodId pod = queue.begin()->pod;
      const Entry& entry = entries_.at(pod);
      if (entry.urgent) {
        Reactivate(pod, entry.attempts.last_attempt, EventName(awaited & events));
      } else if (entry.age.in_gang) {
        Move(pod, State::kBackoff, EventName(awaited & events), &backoff_, Ticks(gangs_due_));
      } else {
        StartBackoff(pod, entry.attempts.last_attempt, EventName(awaited & events));
      }
    }
  }
}

Instant PodQueue::Advance(Instant now) {
  Instant next = Instant::max();
  const auto release = [&](const Queue& queue, std::string_view event) {
    while (!queue.empty() && queue.begin()->order <= Ticks(now)) {
      Reactivate(queue.begin()->pod, now, event);
    }
    if (!queue.empty()) next = std::min(next, Instant(Duration(queue.begin()->order)));
  };
  release(backoff_, "BackoffComplete");
  for (const auto& [awaited, queue] : unschedulable_) release(queue, "UnschedulableTimeout");
  return next;
}

}  // namespace stowage
