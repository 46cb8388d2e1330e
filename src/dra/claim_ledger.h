#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "dra/claim_allocations.h"
#include "dra/inventory.h"

namespace stowage::dra {

inline constexpr std::string_view kExtendedResourceClaimAnnotation = "resource.kubernetes.io/extended-resource-claim";

// Says what each claim is allocated, and holds those devices in the Inventory. A device is held by any of:
//
// - A stored claim. That lasts until the claim is cleared, even if its pods have been deleted. But where a what-if
// takes
//   the last of its pods off their nodes, the claim counts as cleared, as the claim controller would see to it.
// - A placed pod's ClaimAllocations.
// - A write that the watch of claims has not caught up with.
class ClaimLedger final : public PlacementListener, public ObjectListener {
 public:
  struct Use {
    DeviceAllocationPtr allocation;  // Null if it has none.
    bool is_stored = false;
    size_t pods = 0;  // Those that are placed.
  };

  explicit ClaimLedger(const Cluster& cluster);

  void OnPlacement(PodId pod, NodeId node, int32_t delta) override;
  void OnObjectChange(const Object* before, const Object* after) override;
  // For a write of this allocation that holds only for this version of the claim. The watch shows another version once
  // the write has landed, or never can. False if another allocation has been written on this version.
  [[nodiscard]] bool HoldUntilChanged(const ResourceClaim& claim, DeviceAllocationPtr allocation);
  // Their devices stay held while the result lives, even if they are unplaced.
  std::shared_ptr<void> HoldDevicesOf(std::span<const PodId> pods);

  // Call it before reading this or the Inventory.
  void CatchUp();
  // Rises with every change.
  uint64_t revision() const { return revision_; }
  Use UseOf(std::string_view claim_key) const;
  bool HasUnseenWrite(std::string_view claim_key) const;
  // The keys of the claims that were made for the extended resources of the pod with this uid.
  std::vector<std::string> ExtendedResourceClaimsOf(std::string_view pod_uid) const;
  // Whether the node reaches a claim whose pods have all been deleted, and which is thus about to be cleared.
  bool HasAbandonedClaim(NodeId node) const;

 private:
  struct Account {
    DeviceAllocationPtr stored;  // Null while it counts as cleared.
    std::vector<DeviceAllocationPtr> placed;
    int32_t bound_pods = 0;  // The placed pods that came with their node, and so have no ClaimAllocations.
    DeviceAllocationPtr written;
    std::string written_on;  // The version.
  };

  void SetClaim(const ResourceClaim& claim, bool is_stored);
  void Replace(DeviceAllocationPtr& held, DeviceAllocationPtr next);
  bool CountsAsCleared(const ResourceClaim& claim) const;

  const Cluster& cluster_;
  Inventory& inventory_;
  FlatMap<std::string, Account> accounts_;
  FlatSet<std::string> stale_;
  FlatMap<std::string, std::vector<std::string>> extended_claims_;
  uint64_t revision_ = 0;
};

}  // namespace stowage::dra
