#include "controllers/resource_claims.h"

#include <algorithm>
#include <vector>

#include "model/resource_claim.h"

namespace stowage {
namespace {

template <class T>
bool ChangesStoredSpec(const Object& applied, const ObjectStore& objects) {
  const T* stored = applied.Is<T>() ? objects.Find<T>(applied.meta().Key()) : nullptr;
  return stored && !stored->spec->AsksForSameAs(*applied.As<T>()->spec);
}

}  // namespace

void ReleaseResourceClaims(const FlatSet<std::string>& pods, ObjectStore& objects) {
  std::vector<ResourceClaim> released;
  for (const auto& [key, claim] : objects.All<ResourceClaim>()) {
    const auto has_gone = [&pods, &ns = claim.meta.ns](const ResourceClaim::Consumer& each) {
      return each.IsPod() && pods.contains(ObjectKey(ns, each.name));
    };
    if (std::ranges::none_of(claim.reserved_for, has_gone)) continue;
    ResourceClaim& changed = released.emplace_back(claim);
    std::erase_if(changed.reserved_for, has_gone);
    if (changed.reserved_for.empty()) changed.allocation.reset();
  }
  for (ResourceClaim& claim : released) objects.Set(std::move(claim));
}

const PodResourceClaim* FindUnallocatedClaim(const Pod& pod, const ObjectStore& objects) {
  for (const PodResourceClaim& entry : pod.spec->resource_claims) {
    const auto* claim = objects.Find<ResourceClaim>(ObjectKey(pod.meta.ns, entry.claim_name));
    if (!entry.is_unneeded && (!claim || !claim->allocation)) return &entry;
  }
  return nullptr;
}

std::optional<std::string> WhyResourceClaimCannotChange(const Object& applied, const ObjectStore& stored) {
  if (!ChangesStoredSpec<ResourceClaim>(applied, stored) && !ChangesStoredSpec<ResourceClaimTemplate>(applied, stored))
    return std::nullopt;
  return "spec cannot be changed; give the new one another name";
}

}  // namespace stowage
