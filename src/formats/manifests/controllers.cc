#include "formats/manifests/controllers.h"

#include <algorithm>

namespace stowage {
namespace {

const Volume* FindFreeVolume(const Catalog& catalog, const Claim& claim) {
  if (!claim.spec.volume_name.empty()) return catalog.Find<Volume>(claim.spec.volume_name);
  const Volume* smallest = nullptr;
  for (const auto& [name, volume] : catalog.All<Volume>()) {
    if (!volume.Suits(claim)) continue;
    if (volume.IsReservedFor(claim)) return &volume;
    if (!smallest || volume.bytes < smallest->bytes) smallest = &volume;
  }
  return smallest;
}

// Its zone is the provisioner's choice, so it is taken to be reachable wherever its class allows.
Volume Provision(const StorageClass& storage_class, const Claim& claim) {
  Volume volume{.meta = {.name = fmt::format("pvc-{}-{}", claim.meta.ns, claim.meta.name)},
                .storage_class = storage_class.meta.name,
                .access_modes = claim.spec.access_modes,
                .bytes = claim.spec.bytes};
  volume.disk = {.driver = storage_class.provisioner, .id = volume.meta.name, .shareable = true};
  if (!storage_class.allowed_topologies.empty()) volume.node_affinity = storage_class.allowed_topologies;
  return volume;
}

}  // namespace

void BindImmediateClaims(Catalog& catalog) {
  for (const auto& [key, listed] : catalog.All<Claim>()) {
    if (!listed.meta.IsManifest() || listed.IsBound()) continue;
    const auto* storage_class = catalog.Find<StorageClass>(listed.ClassName());
    if (storage_class && storage_class->waits_for_consumer && listed.spec.volume_name.empty()) continue;
    const Volume* free = FindFreeVolume(catalog, listed);
    if (!free && !(storage_class && storage_class->Provisions() && listed.spec.volume_name.empty())) continue;
    if (free && !free->claim_key.empty() && !free->IsReservedFor(listed)) continue;

    Volume volume = free ? *free : Provision(*storage_class, listed);
    volume.claim_key = key;
    volume.available = false;
    Claim claim = listed;
    claim.spec.volume_name = volume.meta.name;
    claim.bind_completed = true;
    catalog.Set(std::move(volume));
    catalog.Set(std::move(claim));
  }
}

void ComputeBudgetStatuses(Snapshot& snapshot) {
  for (const auto& [key, listed] : snapshot.catalog.All<DisruptionBudget>()) {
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
    DisruptionBudget budget = listed;
    budget.disruptions_allowed = static_cast<int32_t>(std::max<int64_t>(0, healthy - needed));
    snapshot.catalog.Set(std::move(budget));
  }
}

}  // namespace stowage
