#include "live/scheduling/pod_queue.h"

#include <algorithm>
#include <limits>

#include "base/lists.h"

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
  if (queue) entry.position = queue->insert({order, ++serial_, pod}).first;
}

void PodQueue::SetGroup(PodId pod, std::string_view group) {
  std::string& own = entries_.at(pod).group;
  if (own == group) return;
  if (!own.empty()) SetListedUnder(groups_, own, pod, false);
  own = group;
  if (!own.empty()) SetListedUnder(groups_, own, pod, true);
}

void PodQueue::Activate(PodId pod, int64_t sort_key, Instant now, std::string_view group) {
  const bool is_new = !entries_.contains(pod);
  Entry& entry = EntryOf(pod);
  SetGroup(pod, group);
  if (entry.state == State::kActive && entry.sort_key == sort_key) return;
  entry.sort_key = sort_key;
  Reactivate(pod, now, is_new ? "UnschedulablePodAdd" : "UnschedulablePodUpdate");
}

void PodQueue::Reactivate(PodId pod, Instant now, std::string_view event) {
  Entry& entry = entries_.at(pod);
  if (entry.attempts.count == 0) entry.attempts.first_active = now;
  // The complement reverses the order, and cannot overflow.
  Move(pod, State::kActive, event, &active_, entry.errors > 1 ? std::numeric_limits<int64_t>::max() : ~entry.sort_key);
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
  SetGroup(pod, {});
  Move(pod, State::kInFlight);
  --counts_.at(static_cast<size_t>(State::kInFlight));
  entries_.erase(pod);
}

std::vector<PodId> PodQueue::Pop(Instant now) {
  if (active_.empty()) return {};
  std::vector<PodId> pods = {active_.begin()->pod};
  if (const std::vector<PodId>* group = FindOrNull(groups_, entries_.at(pods[0]).group)) {
    for (const PodId member : *group) {
      const State state = entries_.at(member).state;
      if (member != pods[0] && state != State::kGated && state != State::kInFlight) pods.push_back(member);
    }
  }
  for (const PodId pod : pods) {
    Move(pod, State::kInFlight);
    Attempts& attempts = entries_.at(pod).attempts;
    attempts.last_attempt = now;
    ++attempts.count;
  }
  return pods;
}

Duration PodQueue::BackoffAfter(int32_t attempts) const {
  Duration backoff = initial_backoff_;
  while (--attempts > 0 && backoff < max_backoff_) backoff *= 2;
  return std::min(backoff, max_backoff_);
}

void PodQueue::BackOff(PodId pod, Instant now) {
  ++entries_.at(pod).errors;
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
