#include "live/rebalancing/replacements.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/pod_traits.h"
#include "schedule/replacement.h"

namespace stowage {

bool Replacements::Flight::Missed() const {
  return !landed.empty() && !landings.empty() && !Contains(landings, landed);
}

void Replacements::Expect(size_t result, const Move& move, std::vector<std::string> landings, Instant now) {
  constexpr std::chrono::seconds kSlack(15);
  const Pod& evicted = cluster_.pod(*cluster_.FindPod(move.pod));
  const std::optional<NodeId> destination = cluster_.nodes().Find(move.to);
  Flight& flight = flights_.emplace_back(Flight{
      .result = result,
      .move = move,
      .landings = std::move(landings),
      .must_be_ready = evicted.IsAvailable(),
      .gone_by = now + std::chrono::seconds(std::min<int64_t>(evicted.spec->grace_period_seconds, INT32_MAX)) + kSlack,
      .settled = move.workload.empty() || (!destination && !evicted.IsAvailable())});
  if (!destination) return;
  Pod stand_in = ReplacementFor(evicted);
  stand_in.meta.uid.clear();
  flight.pending = cluster_.AddUnlistedPod(std::move(stand_in));
  if (steers_) cluster_.Nominate(*flight.pending, destination);
}

void Replacements::Release(Flight& flight) {
  const std::optional<PodId> pod = std::exchange(flight.pending, std::nullopt);
  if (pod && flight.replacement.empty()) return cluster_.RemovePod(*pod);
  if (pod && steers_ && cluster_.NominationOf(*pod) == cluster_.nodes().Find(flight.move.to))
    cluster_.Nominate(*pod, std::nullopt);
}

void Replacements::Cancel() {
  Release(flights_.back());
  flights_.pop_back();
  boost::unordered::erase_if(flight_of_, [&](const auto& entry) { return entry.second == flights_.size(); });
}

void Replacements::Clear() {
  for (Flight& flight : flights_) Release(flight);
  flights_.clear();
  flight_of_.clear();
}

Replacements::Flight* Replacements::Adopt(PodId id) {
  const Pod& pod = cluster_.pod(id);
  const std::string workload = WorkloadOf(pod);
  const bool keeps_name = pod.meta.HasOwnerOfKind("StatefulSet");
  const auto flight = std::ranges::find_if(flights_, [&](const Flight& each) {
    return !each.settled && each.replacement.empty() && each.move.workload == workload &&
           (!keeps_name || each.move.pod == pod.meta.Key());
  });
  if (flight == flights_.end()) return nullptr;
  const bool was_held = flight->pending.has_value();
  Release(*flight);
  flight->replacement = pod.meta.Key();
  flight_of_[id] = static_cast<size_t>(flight - flights_.begin());
  if (was_held && cluster_.IsPending(id)) {
    flight->pending = id;
    if (steers_) cluster_.Nominate(id, cluster_.nodes().Find(flight->move.to));
  }
  return &*flight;
}

const Replacements::Flight* Replacements::OnPodChange(PodId id, bool is_new) {
  if (flights_.empty()) return nullptr;
  const size_t* index = FindOrNull(flight_of_, id);
  Flight* flight = index ? &flights_[*index] : is_new ? Adopt(id) : nullptr;
  const Pod& pod = cluster_.pod(id);
  if (!flight || pod.node_name.empty()) return nullptr;
  flight->pending.reset();
  flight->settled = !flight->must_be_ready || pod.status.ready || pod.status.phase == Phase::kSucceeded;
  return std::exchange(flight->landed, pod.node_name).empty() ? flight : nullptr;
}

void Replacements::OnPodRemoval(PodId pod) {
  const auto entry = flight_of_.find(pod);
  if (entry == flight_of_.end()) return;
  Flight& flight = flights_[entry->second];
  flight.pending.reset();
  if (!flight.settled) flight.replacement.clear();  // Its controller will make another.
  flight_of_.erase(entry);
}

void Replacements::ReleaseStaleHolds(Instant now) {
  constexpr std::chrono::seconds kTimeToReplace(30);
  for (Flight& flight : flights_) {
    if (flight.pending && now > flight.gone_by + kTimeToReplace) Release(flight);
  }
}

bool Replacements::AllSettled() const { return std::ranges::all_of(flights_, &Flight::settled); }

bool Replacements::AnyLingers(Instant now) const {
  return std::ranges::any_of(flights_, [&](const Flight& flight) {
    const std::optional<PodId> pod = now < flight.gone_by ? cluster_.FindPod(flight.move.pod) : std::nullopt;
    return pod && cluster_.pod(*pod).meta.uid == flight.move.uid && cluster_.NodeOf(*pod);
  });
}

void Replacements::PlaceExpected(Trial& trial) const {
  for (const Flight& flight : flights_) {
    if (!flight.pending || cluster_.NodeOf(*flight.pending)) continue;
    const std::optional<NodeId> node = cluster_.nodes().Find(flight.move.to);
    if (node && !scheduler_.WhySkipped(cluster_.ClassOf(*flight.pending)))
      scheduler_.PlaceRegardless(trial, *flight.pending, *node);
  }
}

}  // namespace stowage
