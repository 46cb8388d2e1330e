#include "plugins/volumes/unbound_volumes.h"

#include "base/lists.h"

namespace stowage {

UnboundVolumes::UnboundVolumes(const Cluster& cluster) : nodes_(cluster.nodes()) {
  for (const auto& [name, volume] : cluster.objects().All<PersistentVolume>()) SetListed(volume, true);
}

void UnboundVolumes::Add(const PersistentVolume& volume, BySize& volumes) const {
  NodeSet nodes(nodes_, {.constraints = NodeConstraints{.required = volume.node_affinity}});
  volumes.emplace(std::pair(volume.bytes, volume.meta.name), Entry{&volume, std::move(nodes)});
}

void UnboundVolumes::SetListed(const PersistentVolume& volume, bool is_listed) {
  if (!volume.claim_key.empty()) return SetListedUnder(with_claim_ref_, volume.claim_key, &volume, is_listed);
  if (!volume.available) return;
  BySize& of_class = available_[volume.storage_class];
  if (is_listed) return Add(volume, of_class);
  of_class.erase({volume.bytes, volume.meta.name});
  if (of_class.empty()) available_.erase(volume.storage_class);
}

void UnboundVolumes::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<PersistentVolume>(
      before, after, [&](const PersistentVolume& volume, bool is_stored) { SetListed(volume, is_stored); });
}

const UnboundVolumes::BySize& UnboundVolumes::CandidatesFor(const PersistentVolumeClaim& claim) {
  reserved_.clear();
  if (const auto* volumes = FindOrNull(with_claim_ref_, claim.meta.Key())) {
    for (const PersistentVolume* volume : *volumes) {
      if (volume->Suits(claim)) Add(*volume, reserved_);
    }
  }
  const BySize* available = reserved_.empty() ? FindOrNull(available_, claim.ClassName()) : nullptr;
  return available ? *available : reserved_;
}

}  // namespace stowage
