#include "controllers/volumes.h"

#include "base/text.h"

namespace stowage {

void ImmediateBinder::IndexVolumes() {
  if (std::exchange(is_indexed_, true)) return;
  for (const auto& [name, volume] : objects_.All<PersistentVolume>()) {
    if (!volume.claim_key.empty()) {
      reserved_.emplace(volume.claim_key, name);
    } else if (volume.available) {
      free_.emplace(std::pair(volume.storage_class, volume.bytes), name);
    }
  }
}

std::optional<PersistentVolume> ImmediateBinder::TakeFreeVolume(const PersistentVolumeClaim& claim) {
  if (!claim.spec.volume_name.empty()) {
    const auto* named = objects_.Find<PersistentVolume>(claim.spec.volume_name);
    return named && (named->claim_key.empty() || named->IsReservedFor(claim)) ? std::optional(*named) : std::nullopt;
  }
  IndexVolumes();
  for (auto [at, end] = reserved_.equal_range(claim.meta.Key()); at != end; ++at) {
    const auto* volume = objects_.Find<PersistentVolume>(at->second);
    if (volume && volume->Suits(claim)) return *volume;
  }
  const std::string storage_class(claim.ClassName());
  for (auto at = free_.lower_bound({storage_class, claim.spec.bytes});
       at != free_.end() && at->first.first == storage_class; ++at) {
    const auto* volume = objects_.Find<PersistentVolume>(at->second);
    if (!volume || !volume->Suits(claim)) continue;
    free_.erase(at);
    return *volume;
  }
  return std::nullopt;
}

std::vector<Object> ImmediateBinder::Bind(PersistentVolumeClaim claim) {
  const auto* storage_class = objects_.Find<StorageClass>(claim.ClassName());
  const bool names_volume = !claim.spec.volume_name.empty();
  if (storage_class && storage_class->waits_for_consumer && !names_volume) return {std::move(claim)};
  std::optional<PersistentVolume> volume = TakeFreeVolume(claim);
  if (!volume && storage_class && storage_class->Provisions() && !names_volume)
    volume = Provision(*storage_class, claim);
  if (!volume) return {std::move(claim)};
  return BoundPair(std::move(claim), std::move(*volume));
}

PersistentVolume Provision(const StorageClass& storage_class, const PersistentVolumeClaim& claim) {
  PersistentVolume volume{.meta = {.name = fmt::format("pvc-{}-{}", claim.meta.ns, claim.meta.name)},
                          .storage_class = storage_class.meta.name,
                          .access_modes = claim.spec.access_modes,
                          .bytes = claim.spec.bytes};
  volume.disk = {.driver = storage_class.provisioner, .id = volume.meta.name, .shareable = true};
  if (!storage_class.allowed_topologies.empty()) volume.node_affinity = storage_class.allowed_topologies;
  return volume;
}

std::vector<Object> BoundPair(PersistentVolumeClaim claim, PersistentVolume volume) {
  volume.claim_key = claim.meta.Key();
  volume.available = false;
  claim.spec.volume_name = volume.meta.name;
  claim.bind_completed = true;
  return {std::move(claim), std::move(volume)};
}

std::vector<std::string> SingleNodeClaims(const Pod& pod, const ObjectStore& objects) {
  std::vector<std::string> names;
  for (const std::string& name : pod.spec->claims) {
    const auto* claim = objects.Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, name));
    const auto* volume = claim ? objects.Find<PersistentVolume>(claim->spec.volume_name) : nullptr;
    if (!volume || !volume->disk || volume->access_modes.empty()) continue;
    const auto* driver = objects.Find<CsiDriver>(volume->disk->driver);
    const bool attaches_to_many =
        Contains(volume->access_modes, "ReadWriteMany") || Contains(volume->access_modes, "ReadOnlyMany");
    if (!attaches_to_many && (!driver || driver->attach_required)) names.push_back(name);
  }
  return names;
}

std::optional<std::string> WhyVolumeCannotFollow(const Pod& pod, std::span<const Pod* const> neighbours,
                                                 const ObjectStore& objects) {
  for (const std::string& claim : SingleNodeClaims(pod, objects)) {
    for (const Pod* other : neighbours) {
      if (other->meta.ns != pod.meta.ns || other->meta.name == pod.meta.name || other->IsFinished()) continue;
      if (!Contains(other->spec->claims, claim)) continue;
      return fmt::format("its ReadWriteOnce claim {} stays attached to its node while {} uses it", claim,
                         other->meta.Key());
    }
  }
  return std::nullopt;
}

}  // namespace stowage
