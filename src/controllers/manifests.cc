#include "controllers/manifests.h"

#include <algorithm>

#include "controllers/volumes.h"
#include "model/resource_claim.h"

namespace stowage {

void KeepBinding(const ObjectStore& stored, Object& applied) {
  if (!applied.meta().IsManifest()) return;
  if (const auto* claim = applied.As<PersistentVolumeClaim>(); claim && !claim->IsBound()) {
    const Object* before = stored.FindLike(applied);
    if (before && before->As<PersistentVolumeClaim>()->IsBound()) applied = *before;
  } else if (const auto* devices = applied.As<ResourceClaim>(); devices && !devices->allocation) {
    const Object* before = stored.FindLike(applied);
    if (before && (before->As<ResourceClaim>()->allocation || !before->meta().IsManifest())) applied = *before;
  } else if (auto* volume = applied.Edit<PersistentVolume>()) {
    const auto* before = stored.Find<PersistentVolume>(volume->meta.name);
    if (!before || before->claim_key.empty() || !volume->claim_key.empty()) return;
    volume->claim_key = before->claim_key;
    volume->claim_uid = before->claim_uid;
    volume->available = before->available;
  }
}

void BindImmediateClaims(ObjectStore& objects) {
  ImmediateBinder binder(objects);
  for (const auto& [key, claim] : objects.All<PersistentVolumeClaim>()) {
    if (!claim.meta.IsManifest() || claim.IsBound()) continue;
    for (Object& object : binder.Bind(claim)) objects.Set(std::move(object));
  }
}

void ComputeBudgetStatuses(Snapshot& snapshot) {
  FlatMap<std::string_view, std::vector<const Pod*>> by_namespace;
  for (const auto& [key, listed] : snapshot.objects.All<PodDisruptionBudget>()) {
    if (listed.disruptions_allowed) continue;
    if (by_namespace.empty()) {
      for (const Pod& pod : snapshot.pods) by_namespace[pod.meta.ns].push_back(&pod);
    }
    const std::vector<const Pod*>* pods = FindOrNull(by_namespace, listed.meta.ns);
    int64_t expected = 0;
    int64_t healthy = 0;
    for (const Pod* pod : pods ? std::span(*pods) : std::span<const Pod* const>()) {
      if (pod->IsFinished() || pod->meta.terminating || !listed.selector.Matches(pod->meta.labels)) continue;
      ++expected;
      healthy += pod->IsAvailable() ? 1 : 0;
    }
    PodDisruptionBudget budget = listed;
    budget.disruptions_allowed = static_cast<int32_t>(std::max<int64_t>(0, healthy - listed.DesiredHealthy(expected)));
    snapshot.objects.Set(std::move(budget));
  }
}

}  // namespace stowage
