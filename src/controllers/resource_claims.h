#pragma once

#include <optional>
#include <string>

#include "base/flat_map.h"
#include "model/object_store.h"

// What the API server, the claim controller and a kubelet do about ResourceClaims.
namespace stowage {

// Takes these pods, by key, out of each claim's reservedFor, and clears the claims that they were the last to use.
void ReleaseResourceClaims(const FlatSet<std::string>& pods, ObjectStore& objects);

// The entry of a claim that has no allocation, or null. Only a scheduler makes one, and no pod starts without it.
const PodResourceClaim* FindUnallocatedClaim(const Pod& pod, const ObjectStore& objects);

// Why the API server refuses to apply this claim or claim template over the stored one. Nothing for any other kind.
std::optional<std::string> WhyResourceClaimCannotChange(const Object& applied, const ObjectStore& stored);

}  // namespace stowage
