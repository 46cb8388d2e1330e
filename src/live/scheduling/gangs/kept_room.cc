#include "live/scheduling/gangs/kept_room.h"

#include <utility>

namespace stowage {
namespace {

Pod StandInFor(const Pod& member, int32_t priority) {
  Pod stand_in = WithoutGroup(member);
  stand_in.meta.uid.clear();
  stand_in.meta.owners.clear();
  stand_in.status = {};
  PodSpec spec = *stand_in.spec;
  spec.priority = priority;
  stand_in.spec = std::move(spec);
  return stand_in;
}

}  // namespace

bool KeptRoom::Keep(const std::string& gang, QueueRank rank, std::span<const Site> sites) {
  if (sites.empty() && !by_gang_.contains(gang)) return false;
  std::vector<Place> places;
  places.reserve(sites.size());
  for (const Site& site : sites)
    places.push_back({cluster_.ClassOf(site.pod).serial, cluster_.nodes().NameOf(site.node)});
  Hold& hold = by_gang_[gang];
  if (!places.empty() && hold.places == places && hold.rank == rank) return false;

  const bool had_room = !hold.places.empty();
  for (const PodId stand_in : hold.stand_ins) cluster_.RemovePod(stand_in);
  hold = {.rank = rank, .places = std::move(places)};
  for (const Site& site : sites)
    hold.stand_ins.push_back(
        cluster_.AddUnlistedPod(StandInFor(cluster_.pod(site.pod), static_cast<int32_t>(rank.priority))));
  if (sites.empty()) by_gang_.erase(gang);
  return had_room;
}

bool KeptRoom::OpenTo(QueueRank rank, std::string_view gang) {
  bool has_changed = false;
  for (auto& [key, hold] : by_gang_) {
    // A nomination does not bar a pod of higher priority. A gang's pods may have less than the gang.
    if (gang.empty() && rank.priority > hold.rank.priority) continue;
    const bool is_ahead = rank == hold.rank ? !gang.empty() && gang < key : rank < hold.rank;
    has_changed |= SetOpen(hold, is_ahead || key == gang);
  }
  return has_changed;
}

bool KeptRoom::Close() {
  bool has_changed = false;
  for (auto& [key, hold] : by_gang_) has_changed |= SetOpen(hold, false);
  return has_changed;
}

bool KeptRoom::SetOpen(Hold& hold, bool is_open) {
  if (std::exchange(hold.is_open, is_open) == is_open) return false;
  for (size_t i = 0; i < hold.places.size(); ++i)
    cluster_.Nominate(hold.stand_ins[i], is_open ? std::nullopt : cluster_.nodes().Find(hold.places[i].node));
  return true;
}

}  // namespace stowage
