#include "plugins/volumes/volume_allocation.h"

#include "base/text.h"
#include "syntax/json_writer.h"

namespace stowage {

void VolumeAllocation::WriteJson(const ObjectMeta& /*pod*/, JsonWriter& json) const {
  json.BeginArray("volumes");
  for (const auto& [claim, volume] : volumes) {
    json.BeginObject().Member("claim", claim);
    volume.empty() ? json.Member("provisioned", true) : json.Member("volume", volume);
    json.EndObject();
  }
  json.EndArray();
}

std::string VolumeAllocation::Describe() const {
  std::vector<std::string> parts;
  parts.reserve(volumes.size());
  for (const auto& [claim, volume] : volumes) parts.push_back(volume.empty() ? "a new volume" : "volume " + volume);
  return Join(parts, "; ");
}

void VolumeAssumeCache::OnPlacement(PodId pod, NodeId node, int32_t delta) {
  const auto* allocation = PartOf<VolumeAllocation>(cluster_.AllocationOf(pod));
  if (!allocation) return;
  for (const auto& [claim, volume] : allocation->volumes) {
    const auto [entry, is_new] = by_claim_.try_emplace(claim, Assumption{volume, node});
    if (is_new && !volume.empty()) taken_.insert(volume);
    entry->second.holders += delta;
    STOWAGE_ASSERT(entry->second.holders >= 0);
    if (entry->second.holders > 0) continue;
    taken_.erase(entry->second.volume_name);
    by_claim_.erase(entry);
  }
}

}  // namespace stowage
