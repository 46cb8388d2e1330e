#include "live/scheduling/pod_queue.h"

#include <algorithm>

namespace stowage {
namespace {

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

void PodQueue::Move(PodId pod, State state, Line* line, int64_t order) {
  Entry& entry = EntryOf(pod);
  if (entry.line) entry.line->erase(entry.ticket);
  --counts_.at(static_cast<size_t>(entry.state));
  ++counts_.at(static_cast<size_t>(state));
  ++arrivals_.at(static_cast<size_t>(state));
  entry.state = state;
  entry.line = line;
  if (line) entry.ticket = line->insert({order, ++serial_, pod}).first;
}

void PodQueue::Activate(PodId pod, int64_t sort_key, Instant now) {
  Entry& entry = EntryOf(pod);
  if (entry.state == State::kActive && entry.sort_key == sort_key) return;
  if (entry.history.attempts == 0) entry.history.first_active = now;
  entry.sort_key = sort_key;
  Move(pod, State::kActive, &active_, ~sort_key);  // The complement reverses the order, and cannot overflow.
}

void PodQueue::Gate(PodId pod) { Move(pod, State::kGated); }

void PodQueue::Remove(PodId pod) {
  if (!entries_.contains(pod)) return;
  Move(pod, State::kInFlight);
  --counts_.at(static_cast<size_t>(State::kInFlight));
  entries_.erase(pod);
}

std::optional<PodId> PodQueue::Pop(Instant now) {
  if (active_.empty()) return std::nullopt;
  const PodId pod = active_.begin()->pod;
  Move(pod, State::kInFlight);
  History& history = entries_.at(pod).history;
  history.last_attempt = now;
  ++history.attempts;
  return pod;
}

Duration PodQueue::BackoffAfter(int32_t attempts) const {
  Duration backoff = initial_backoff_;
  while (--attempts > 0 && backoff < max_backoff_) backoff *= 2;
  return std::min(backoff, max_backoff_);
}

void PodQueue::BackOff(PodId pod, Instant now) {
  Move(pod, State::kBackoff, &backoff_, Ticks(now + BackoffAfter(HistoryOf(pod).attempts)));
}

void PodQueue::AddUnschedulable(PodId pod, unsigned wakers, bool urgent) {
  entries_.at(pod).urgent = urgent;
  Move(pod, State::kUnschedulable, &unschedulable_[wakers], Ticks(HistoryOf(pod).last_attempt + kLongestUnschedulable));
}

void PodQueue::Wake(unsigned wakers) {
  for (auto& [awaited, line] : unschedulable_) {
    while ((awaited & wakers) != 0 && !line.empty()) {
      const PodId pod = line.begin()->pod;
      const Entry& entry = entries_.at(pod);
      if (entry.urgent) {
        Activate(pod, entry.sort_key, entry.history.last_attempt);
      } else {
        BackOff(pod, entry.history.last_attempt);
      }
    }
  }
}

Instant PodQueue::Advance(Instant now) {
  Instant next = Instant::max();
  const auto release = [&](const Line& line) {
    while (!line.empty() && line.begin()->order <= Ticks(now)) {
      Activate(line.begin()->pod, entries_.at(line.begin()->pod).sort_key, now);
    }
    if (!line.empty()) next = std::min(next, Instant(Duration(line.begin()->order)));
  };
  release(backoff_);
  for (const auto& [awaited, line] : unschedulable_) release(line);
  return next;
}

}  // namespace stowage
