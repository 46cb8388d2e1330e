#include "dra/claim_ledger.h"

#include <algorithm>

#include "base/lists.h"

namespace stowage::dra {

ClaimLedger::ClaimLedger(const Cluster& cluster) : cluster_(cluster), inventory_(cluster.index<Inventory>()) {
  for (const auto& [key, claim] : cluster.objects().All<ResourceClaim>()) SetClaim(claim, true);
}

void ClaimLedger::SetClaim(const ResourceClaim& claim, bool is_stored) {
  ++revision_;
  if (claim.allocation) stale_.insert(claim.meta.Key());
  const OwnerReference* owner = claim.meta.Controller();
  if (owner && claim.meta.annotations.Value(kExtendedResourceClaimAnnotation) == "true")
    SetListedUnder(extended_claims_, owner->uid, claim.meta.Key(), is_stored);
}

void ClaimLedger::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<ResourceClaim>(before, after, [&](const ResourceClaim& claim, bool is_stored) {
    SetClaim(claim, is_stored);
    if (HasUnseenWrite(claim.meta.Key())) stale_.insert(claim.meta.Key());
  });
}

void ClaimLedger::OnPlacement(PodId pod, NodeId /*node*/, int32_t delta) {
  const auto* given = PartOf<ClaimAllocations>(cluster_.AllocationOf(pod));
  if (given) {
    ++revision_;
    for (const PodClaim& claim : given->claims) {
      inventory_.SetHeld(*claim.allocation, delta > 0);
      if (!claim.key.empty()) SetListed(accounts_[claim.key].placed, claim.allocation, delta > 0);
    }
  }
  const PodClass& pod_class = cluster_.ClassOf(pod);
  for (const PodResourceClaim& entry : pod_class.spec->resource_claims) {
    if (entry.claim_name.empty()) continue;
    ++revision_;
    std::string key = ObjectKey(pod_class.ns, entry.claim_name);
    if (!given) accounts_[key].bound_pods += delta;
    stale_.insert(std::move(key));
  }
}

void ClaimLedger::Replace(DeviceAllocationPtr& held, DeviceAllocationPtr next) {
  if (held == next) return;
  if (held) inventory_.SetHeld(*held, false);
  held = std::move(next);
  if (held) inventory_.SetHeld(*held, true);
}

bool ClaimLedger::HoldUntilChanged(const ResourceClaim& claim, DeviceAllocationPtr allocation) {
  CatchUp();
  ++revision_;
  Account& account = accounts_[claim.meta.Key()];
  if (account.written) return account.written == allocation;
  account.written_on = claim.meta.resource_version;
  Replace(account.written, std::move(allocation));
  return true;
}

std::shared_ptr<void> ClaimLedger::HoldDevicesOf(std::span<const PodId> pods) {
  CatchUp();
  std::vector<DeviceAllocationPtr> held;
  for (const PodId pod : pods) {
    if (const auto* given = PartOf<ClaimAllocations>(cluster_.AllocationOf(pod))) {
      for (const PodClaim& claim : given->claims) held.push_back(claim.allocation);
    }
    const PodClass& pod_class = cluster_.ClassOf(pod);
    for (const PodResourceClaim& entry : pod_class.spec->resource_claims) {
      if (Use use = UseOf(ObjectKey(pod_class.ns, entry.claim_name)); use.is_stored)
        held.push_back(std::move(use.allocation));
    }
  }
  for (const DeviceAllocationPtr& each : held) inventory_.SetHeld(*each, true);
  return {this, [this, held](void* /*ledger*/) {
            for (const DeviceAllocationPtr& each : held) inventory_.SetHeld(*each, false);
          }};
}

bool ClaimLedger::CountsAsCleared(const ResourceClaim& claim) const {
  bool was_taken_off = false;
  for (const ResourceClaim::Consumer& consumer : claim.reserved_for) {
    if (!consumer.IsPod()) return false;
    const std::optional<PodId> id = cluster_.FindPod(ObjectKey(claim.meta.ns, consumer.name));
    if (!id || cluster_.pod(*id).IsFinished()) continue;
    const Pod& pod = cluster_.pod(*id);
    // Of a pod that does not name the claim, we would not hear when it is put back.
    const bool names_it =
        std::ranges::count(pod.spec->resource_claims, claim.meta.name, &PodResourceClaim::claim_name) > 0;
    if (cluster_.NodeOf(*id) || !cluster_.nodes().Find(pod.node_name) || !names_it) return false;
    was_taken_off = true;
  }
  return was_taken_off;
}

void ClaimLedger::CatchUp() {
  for (const std::string& key : stale_) {
    const auto* claim = cluster_.objects().Find<ResourceClaim>(key);
    Account& account = accounts_[key];
    const bool holds = claim && claim->allocation && (account.bound_pods > 0 || !CountsAsCleared(*claim));
    Replace(account.stored, holds ? claim->allocation : nullptr);
    if (!claim || claim->meta.resource_version != account.written_on) Replace(account.written, nullptr);
    if (!account.stored && !account.written && account.placed.empty() && account.bound_pods == 0) accounts_.erase(key);
  }
  // Iterating costs what a set once held.
  if (!stale_.empty()) stale_ = {};
  inventory_.CatchUp();
}

ClaimLedger::Use ClaimLedger::UseOf(std::string_view claim_key) const {
  const Account* account = FindOrNull(accounts_, claim_key);
  if (!account) return {};
  const size_t pods = account->placed.size() + static_cast<size_t>(account->bound_pods);
  if (account->stored) return {account->stored, true, pods};
  return {account->written || account->placed.empty() ? account->written : account->placed.front(), false, pods};
}

bool ClaimLedger::HasUnseenWrite(std::string_view claim_key) const {
  const Account* account = FindOrNull(accounts_, claim_key);
  return account && account->written;
}

std::vector<std::string> ClaimLedger::ExtendedResourceClaimsOf(std::string_view pod_uid) const {
  const auto* keys = FindOrNull(extended_claims_, pod_uid);
  return keys ? *keys : std::vector<std::string>();
}

bool ClaimLedger::HasAbandonedClaim(NodeId node) const {
  return std::ranges::any_of(accounts_, [&](const auto& entry) {
    const auto& [key, account] = entry;
    if (!account.stored || account.bound_pods > 0 || !account.placed.empty()) return false;
    if (account.stored->nodes && !MatchesAny(*account.stored->nodes, cluster_.nodes()[node].meta)) return false;
    const auto& claim = *cluster_.objects().Find<ResourceClaim>(key);
    return !claim.reserved_for.empty() && std::ranges::all_of(claim.reserved_for, [&](const auto& consumer) {
      const std::optional<PodId> pod = cluster_.FindPod(ObjectKey(claim.meta.ns, consumer.name));
      return consumer.IsPod() && (!pod || cluster_.pod(*pod).meta.uid != consumer.uid);
    });
  });
}

}  // namespace stowage::dra
