#include "plugins/cpus/node_cores.h"

#include <algorithm>
#include <iterator>

#include "plugins/cpus/core_choice.h"

namespace stowage {
namespace {

// Empty if the zone lacks the memory.
std::vector<Core> UsableCores(const NodeCores& node, const NumaZone& zone, int64_t memory) {
  std::vector<Core> usable;
  if (zone.free_memory.value_or(memory) < memory) return usable;
  std::ranges::copy_if(node.cores, std::back_inserter(usable),
                       [&](const Core& core) { return core.zone == zone.id && core.free > 0; });
  return usable;
}

}  // namespace

CorePool NodeCores::Pool() const {
  if (sharing.max_shared == CoreSharing::kUnlimited) return {cores};
  return {cores, std::max<int64_t>(0, sharing.max_shared - std::ranges::count_if(cores, &Core::shared))};
}

bool NodeCores::Fits(const CoreRequest& request, int64_t memory) const {
  if (MayStraddle()) return CountReplicas(Pool(), request) > 0;
  return std::ranges::any_of(zones, [&](const NumaZone& zone) {
    return CountReplicas({UsableCores(*this, zone, memory), Pool().may_share}, request) > 0;
  });
}

int64_t NodeCores::Count(const CoreRequest& request, int64_t memory, int64_t most) const {
  const bool is_any_core_as_good = request.whole == 0 && MayStraddle() && sharing.max_shared == CoreSharing::kUnlimited;
  if (zones.empty() || is_any_core_as_good) return std::min(most, CountReplicas(Pool(), request));
  // NUMA nodes compete for shared cores and leave scraps to straddle, so only the choices themselves give the count.
  NodeCores rest = *this;
  int64_t count = 0;
  for (; count < most; ++count) {
    const std::optional<PinnedCores> pin = rest.Choose(request, memory);
    if (!pin) break;
    rest.Take(*pin, memory);
  }
  return count;
}

std::optional<PinnedCores> NodeCores::Choose(const CoreRequest& request, int64_t memory) const {
  const CorePool pool = Pool();
  // The fullest first, which keeps the others for larger pods.
  std::vector<std::pair<int64_t, const NumaZone*>> by_room;
  by_room.reserve(zones.size());
  for (const NumaZone& zone : zones) by_room.emplace_back(FreePieces(zone.id), &zone);
  std::ranges::sort(by_room);
  for (const auto& [room, zone] : by_room) {
    if (auto pin = ChooseCores({UsableCores(*this, *zone, memory), pool.may_share}, request)) return pin;
  }
  return MayStraddle() ? ChooseCores(pool, request) : std::nullopt;
}

void NodeCores::Take(const PinnedCores& pin, int64_t memory) {
  TakePieces(cores, pin, sharing.base);
  for (NumaZone& zone : zones) {
    const auto is_inside = [&](const CorePieces& each) { return ZoneOf(each.core) == zone.id; };
    if (zone.free_memory && !pin.empty() && std::ranges::all_of(pin, is_inside)) {
      zone.free_memory = std::max<int64_t>(0, *zone.free_memory - memory);
    }
  }
}

bool NodeCores::TakeAligned(std::span<const int64_t> amounts) {
  for (const int64_t amount : amounts) {
    const auto zone = std::ranges::find_if(zones, [&](const NumaZone& each) { return RoomyCores(each.id) >= amount; });
    if (zone == zones.end()) return false;
    TakeWholes(zone->id, amount);
  }
  return true;
}

void NodeCores::TakeWholes(int32_t zone, int64_t count) {
  for (Core& core : cores) {
    if (core.zone == zone && core.free >= sharing.base && count-- > 0) core.free -= sharing.base;
  }
}

int32_t NodeCores::ZoneOf(int32_t core) const {
  const auto found = std::ranges::lower_bound(cores, core, {}, &Core::id);
  return found != cores.end() && found->id == core ? found->zone : -1;
}

int64_t NodeCores::FreePieces(std::optional<int32_t> zone) const {
  int64_t pieces = 0;
  for (const Core& core : cores) pieces += zone.value_or(core.zone) == core.zone ? core.free : 0;
  return pieces;
}

int64_t NodeCores::RoomyCores(std::optional<int32_t> zone) const {
  return std::ranges::count_if(
      cores, [&](const Core& core) { return zone.value_or(core.zone) == core.zone && core.free >= sharing.base; });
}

}  // namespace stowage
