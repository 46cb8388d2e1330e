#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/node_set.h"

namespace stowage {

// The volumes that a waiting claim could be bound to, each with the nodes that reach it.
class UnboundVolumes final : public ObjectListener {
 public:
  struct Entry {
    const PersistentVolume* volume;
    NodeSet nodes;
  };
  // Smallest first, and then by name.
  using BySize = std::map<std::pair<int64_t, std::string>, Entry>;

  explicit UnboundVolumes(const Cluster& cluster);

  // Those whose claimRef names the claim, if one of them suits it, and otherwise the available ones of its class.
  // Valid until the next call.
  const BySize& CandidatesFor(const PersistentVolumeClaim& claim);

  void OnObjectChange(const Object* before, const Object* after) override;

 private:
  void SetListed(const PersistentVolume& volume, bool is_listed);
  void Add(const PersistentVolume& volume, BySize& volumes) const;

  const NodeTable& nodes_;
  std::map<std::string, BySize, std::less<>> available_;                       // By class.
  FlatMap<std::string, std::vector<const PersistentVolume*>> with_claim_ref_;  // By claim.
  BySize reserved_;
};

}  // namespace stowage
