#include "live/scheduling/pod_queue.h"

#include <algorithm>

namespace stowage {
namespace {

int64_t Ticks(Instant time) { return time.time_since_epoch().count(); }

}  // namespace

std::optional<PodQueue::Place> PodQueue::PlaceOf(PodId pod) const {
  const Entry* entry = FindOrNull(entries_, pod);
  return entry ? std::optional(entry->place) : std::nullopt;
}

PodQueue::Entry& PodQueue::EntryOf(PodId pod) {
  const auto [found, is_new] = entries_.try_emplace(pod);
  if (is_new) ++counts_.at(static_cast<size_t>(Place::kHeld));
  return found->second;
}

void PodQueue::Move(PodId pod, Place place, Line* line, int64_t order) {
  Entry& entry = EntryOf(pod);
  if (entry.line) entry.line->erase(entry.ticket);
  --counts_.at(static_cast<size_t>(entry.place));
  ++counts_.at(static_cast<size_t>(place));
  ++arrivals_.at(static_cast<size_t>(place));
  entry.place = place;
  entry.line = line;
  if (line) entry.ticket = line->insert({order, ++serial_, pod}).first;
}

void PodQueue::Activate(PodId pod, int64_t rank, Instant now) {
  Entry& entry = EntryOf(pod);
  if (entry.place == Place::kActive && entry.rank == rank) return;
  if (entry.history.attempts == 0) entry.history.first_active = now;
  entry.rank = rank;
  Move(pod, Place::kActive, &active_, ~rank);  // The complement reverses the order, and cannot overflow.
}

void PodQueue::Gate(PodId pod) { Move(pod, Place::kGated); }

void PodQueue::Remove(PodId pod) {
  if (!entries_.contains(pod)) return;
  Move(pod, Place::kHeld);
  --counts_.at(static_cast<size_t>(Place::kHeld));
  entries_.erase(pod);
}

std::optional<PodId> PodQueue::Pop(Instant now) {
  if (active_.empty()) return std::nullopt;
  const PodId pod = active_.begin()->pod;
  Move(pod, Place::kHeld);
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
  Move(pod, Place::kBackoff, &backoff_, Ticks(now + BackoffAfter(HistoryOf(pod).attempts)));
}

void PodQueue::Park(PodId pod, unsigned wakers, bool urgent) {
  entries_.at(pod).urgent = urgent;
  Move(pod, Place::kUnschedulable, &parked_[wakers], Ticks(HistoryOf(pod).last_attempt + kLongestParking));
}

void PodQueue::Wake(unsigned wakers) {
  for (auto& [awaited, line] : parked_) {
    while ((awaited & wakers) != 0 && !line.empty()) {
      const PodId pod = line.begin()->pod;
      const Entry& entry = entries_.at(pod);
      if (entry.urgent) {
        Activate(pod, entry.rank, entry.history.last_attempt);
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
      Activate(line.begin()->pod, entries_.at(line.begin()->pod).rank, now);
    }
    if (!line.empty()) next = std::min(next, Instant(Duration(line.begin()->order)));
  };
  release(backoff_);
  for (const auto& [awaited, line] : parked_) release(line);
  return next;
}

}  // namespace stowage
