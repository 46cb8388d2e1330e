#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dra/claim_ledger.h"
#include "dra/plugin/claim_requests.h"

namespace stowage::dra {

// Makes allocations real, and takes them back. All profiles share one, through Cluster::index.
//
// Each write is made out from the claim as the watch last showed it, and holds only for that version. The next waits
// until the watch shows another. So a lost reply, a conflict and a late arrival all look alike: the claim has changed,
// and is read again.
class ClaimWriter final : public ObjectListener {
 public:
  explicit ClaimWriter(const Cluster& cluster) : cluster_(cluster), ledger_(cluster.index<ClaimLedger>()) {}

  void OnObjectChange(const Object* before, const Object* after) override;

  // Nothing if there is nothing to write.
  std::optional<PreBindWork> Bind(const Pod& pod, std::vector<PodClaim> claims, Duration timeout);
  // Frees the claim's devices, unless it has another user than this pod, which is not placed.
  std::optional<ObjectPatch> Clear(const ResourceClaim& claim, const ObjectMeta& pod);
  // What an earlier attempt left behind.
  std::vector<ObjectPatch> DeleteExtendedResourceClaims(const ObjectMeta& pod) const;

 private:
  class Binding;

  ClaimRequests requests() const;
  ObjectPatch NoteRelease(const ResourceClaim& claim, ObjectPatch patch);

  const Cluster& cluster_;
  ClaimLedger& ledger_;
  // By claim: a write that takes something away and may yet land. No pod may be bound on the strength of that version.
  FlatMap<std::string, ObjectPatch> releases_;
  FlatMap<std::string, std::weak_ptr<const Binding>> turns_;  // By claim: who has written on its present version.
};

}  // namespace stowage::dra
