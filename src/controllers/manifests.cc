#include "controllers/manifests.h"

#include <algorithm>

namespace stowage {
namespace {

const PersistentVolume* FindFreeVolume(const ObjectStore& objects, const PersistentVolumeClaim& claim) {
  if (!claim.spec.volume_name.empty()) return objects.Find<PersistentVolume>(claim.spec.volume_name);
  const PersistentVolume* smallest = nullptr;
  for (const auto& [name, volume] : objects.All<PersistentVolume>()) {
    if (!volume.Suits(claim)) continue;
    if (volume.IsReservedFor(claim)) return &volume;
    if (!smallest || volume.bytes < smallest->bytes) smallest = &volume;
  }
  return smallest;
}

// Its zone is the provisioner's choice, so it is taken to be reachable wherever its class allows.
PersistentVolume Provision(const StorageClass& storage_class, const PersistentVolumeClaim& claim) {
  PersistentVolume volume{.meta = {.name = fmt::format("pvc-{}-{}", claim.meta.ns, claim.meta.name)},
                          .storage_class = storage_class.meta.name,
                          .access_modes = claim.spec.access_modes,
                          .bytes = claim.spec.bytes};
  volume.disk = {.driver = storage_class.provisioner, .id = volume.meta.name, .shareable = true};
  if (!storage_class.allowed_topologies.empty()) volume.node_affinity = storage_class.allowed_topologies;
  return volume;
}

}  // namespace

void BindImmediateClaims(ObjectStore& objects) {
  for (const auto& [key, listed] : objects.All<PersistentVolumeClaim>()) {
    if (!listed.meta.IsManifest() || listed.IsBound()) continue;
    const auto* storage_class = objects.Find<StorageClass>(listed.ClassName());
    if (storage_class && storage_class->waits_for_consumer && listed.spec.volume_name.empty()) continue;
    const PersistentVolume* free = FindFreeVolume(objects, listed);
    if (!free && !(storage_class && storage_class->Provisions() && listed.spec.volume_name.empty())) continue;
    if (free && !free->claim_key.empty() && !free->IsReservedFor(listed)) continue;

    PersistentVolume volume = free ? *free : Provision(*storage_class, listed);
    volume.claim_key = key;
    volume.available = false;
    PersistentVolumeClaim claim = listed;
    claim.spec.volume_name = volume.meta.name;
    claim.bind_completed = true;
    objects.Set(std::move(volume));
    objects.Set(std::move(claim));
  }
}

void ComputeBudgetStatuses(Snapshot& snapshot) {
  for (const auto& [key, listed] : snapshot.objects.All<PodDisruptionBudget>()) {
    if (listed.disruptions_allowed) continue;
    int64_t expected = 0;
    int64_t healthy = 0;
    for (const Pod& pod : snapshot.pods) {
      if (pod.meta.ns != listed.meta.ns || pod.IsFinished() || pod.meta.terminating) continue;
      if (!listed.selector.Matches(pod.meta.labels)) continue;
      ++expected;
      healthy += pod.IsAvailable() ? 1 : 0;
    }
    int64_t needed = listed.min_available ? listed.min_available->Of(expected) : 0;
    if (listed.max_unavailable) needed = std::max<int64_t>(0, expected - listed.max_unavailable->Of(expected));
    PodDisruptionBudget budget = listed;
    budget.disruptions_allowed = static_cast<int32_t>(std::max<int64_t>(0, healthy - needed));
    snapshot.objects.Set(std::move(budget));
  }
}

}  // namespace stowage
