#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"

// What the volume plugins share.
namespace stowage {

// Where the placed pods that use each claim are.
class ClaimUsers final : public PlacementListener {
 public:
  explicit ClaimUsers(const Cluster& cluster) : cluster_(cluster) {}

  // One entry for each use.
  std::span<const NodeId> NodesOf(std::string_view claim_key) const;

  void OnPlacement(PodId pod, NodeId node, int32_t delta) override;

 private:
  const Cluster& cluster_;
  FlatMap<std::string, std::vector<NodeId>> nodes_;
};

// The pod's claims that exist, each once.
std::vector<const PersistentVolumeClaim*> ClaimsOf(const PodClass& pod, const ObjectStore& objects);

// Upstream's words for the first of the pod's claims that does not exist, or nothing.
std::optional<std::string> FindMissingClaim(const PodClass& pod, const ObjectStore& objects);

// Upstream's words for the first claim that has the name of one of the pod's ephemeral volumes, but another owner,
// such as an earlier pod of the same name. Pods and claims that no server has stored have no owner to compare.
std::optional<std::string> FindForeignClaim(const PodClass& pod, const ObjectStore& objects);

// Whether an unbound claim is bound only once a pod that uses it has a node.
bool WaitsForPod(const PersistentVolumeClaim& claim, const ObjectStore& objects);

}  // namespace stowage
