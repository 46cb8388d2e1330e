#pragma once

#include <span>

#include "dra/claim_allocations.h"
#include "framework/pre_bind.h"
#include "model/object_store.h"

// The requests that allocate, reserve and release claims. Each that changes a claim holds only for the given version.
namespace stowage::dra {

inline constexpr std::string_view kDeleteProtection = "resource.kubernetes.io/delete-protection";

// `kind` is that of claims, in the version that the server has.
class ClaimRequests {
 public:
  explicit ClaimRequests(const KindInfo& kind) : kind_(kind) {}

  ObjectPatch SetFinalizer(const ResourceClaim& claim, bool is_set) const;
  // With an allocation, it writes that too. An error if one of its classes has gone.
  [[nodiscard]] Result<ObjectPatch> Reserve(const ResourceClaim& claim, const ObjectMeta& pod,
                                            const DeviceAllocation* allocation, const ObjectStore& objects) const;
  ObjectPatch Unreserve(const ResourceClaim& claim, const ObjectMeta& pod) const;
  ObjectPatch Deallocate(const ResourceClaim& claim) const;
  ObjectPatch Delete(const ResourceClaim& claim) const;
  ObjectPatch CreateForExtendedResources(const std::string& key, const ResourceClaimSpec& spec,
                                         const ObjectMeta& pod) const;

 private:
  const KindInfo& kind_;
};

// The generateName of the claim for a pod's extended resources.
std::string ExtendedClaimPrefix(const ObjectMeta& pod);
// Without a claim, it clears the pod's extendedResourceClaimStatus.
ObjectPatch SetExtendedResourceStatus(const ObjectMeta& pod, const PodClaim* claim);

}  // namespace stowage::dra
