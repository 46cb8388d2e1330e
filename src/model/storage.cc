#include "model/storage.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

bool PersistentVolume::IsReservedFor(const PersistentVolumeClaim& claim) const {
  return !claim_key.empty() && claim_key == claim.meta.Key() &&
         (claim_uid.empty() || claim.meta.IsManifest() || claim_uid == claim.meta.uid);
}

bool PersistentVolume::Suits(const PersistentVolumeClaim& claim) const {
  if (bytes < claim.spec.bytes || block != claim.spec.block || meta.terminating ||
      attributes_class != claim.spec.attributes_class || storage_class != claim.ClassName()) {
    return false;
  }
  if (!claim_key.empty()) return IsReservedFor(claim);
  return available && claim.spec.selector.Matches(meta.labels) &&
         std::ranges::all_of(claim.spec.access_modes,
                             [&](const std::string& mode) { return Contains(access_modes, mode); });
}

std::optional<StorageCapacity> StorageCapacity::CopyFor(const Node& model, const Node& copy) const {
  if (!nodes.Matches(model.meta.labels) || nodes.Matches(copy.meta.labels)) return std::nullopt;
  StorageCapacity own = *this;
  own.meta.name += "-" + copy.meta.name;
  own.nodes = Selector::Of(copy.meta.labels);
  return own;
}

}  // namespace stowage
