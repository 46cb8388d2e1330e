#include "framework/equivalence_cache.h"

#include <algorithm>

namespace stowage {

EquivalenceCache::Entry* EquivalenceCache::Find(const PodResources& resources, Admission admission) {
  if (!cluster_.fast_paths().caches) return nullptr;
  Entry* const* known = FindOrNull(by_hash_, resources.hash);
  const size_t lately = admission == Admission::kIfInARow ? kFewChanges : MostUsefulChanges();
  if (known ? (*known)->resources != resources : admission == Admission::kNever || !CameWithin(lately, resources))
    return nullptr;
  return known ? *known : &Admit(resources);
}

void EquivalenceCache::Refresh(Entry& entry, uint64_t revision) const {
  constexpr int32_t kLongStreak = 16;
  const auto changed = cluster_.changes().Since(std::exchange(entry.position, cluster_.changes().position()));
  if (std::exchange(entry.revision, revision) != revision || !changed || changed->size() > MostUsefulChanges() ||
      entry.evaluated.capacity() != cluster_.nodes().capacity()) {
    Clear(entry);
  } else if (!changed->empty()) {
    for (const NodeId node : *changed) entry.evaluated.Remove(node);
    if (!entry.scores.empty()) entry.scored &= entry.evaluated;
    entry.streak = changed->size() <= kFewChanges ? entry.streak + 1 : 0;
    if (entry.streak >= kLongStreak) entry.skips_estimates = true;
  }
}

bool EquivalenceCache::CameWithin(size_t changes, const PodResources& resources) {
  const uint64_t now = cluster_.changes().position();
  // A short memory needs only a few slots, which then stay in the CPU's cache.
  constexpr size_t kFewSightings = 64;
  const size_t last_slot = (changes <= kFewChanges ? kFewSightings : kSightings) - 1;
  // Two slots, so that two sets of requests that take turns do not keep pushing each other out.
  Sighting& first = sightings_[resources.hash & last_slot];
  Sighting& second = sightings_[(resources.hash >> 32U) & last_slot];
  Sighting& slot = first.hash == resources.hash || (second.hash != resources.hash && first.position <= second.position)
                       ? first
                       : second;
  const Sighting last = std::exchange(slot, {resources.hash, now});
  return last.hash == resources.hash && now - last.position <= changes;
}

EquivalenceCache::Entry& EquivalenceCache::Admit(const PodResources& resources) {
  constexpr size_t kMostEntries = 4096;
  const size_t room =
      std::clamp<size_t>(kMostBytes / (cluster_.nodes().capacity() * sizeof(ScoreColumn::value_type)), 1, kMostEntries);
  Entry* entry = nullptr;
  if (entries_.size() < room) {
    entry = entries_.emplace_back(std::make_unique<Entry>()).get();
  } else {
    // A drawn victim, since evicting the oldest misses every time on requests that come in turn.
    entry = entries_[MixHash(0, ++evictions_) % entries_.size()].get();
    by_hash_.erase(entry->resources.hash);
  }
  entry->resources = resources;
  Clear(*entry);
  entry->position = cluster_.changes().position();
  return *(by_hash_[resources.hash] = entry);
}

void EquivalenceCache::Clear(Entry& entry) const {
  const size_t capacity = cluster_.nodes().capacity();
  for (NodeMask* mask : {&entry.evaluated, &entry.passed, &entry.scored}) mask->Reset(capacity);
  entry.streak = 0;
  entry.skips_estimates = false;
}

}  // namespace stowage
