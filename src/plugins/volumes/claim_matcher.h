#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/caches.h"

namespace stowage {

// Finds, node by node, a volume for each claim that waits for its pod: the smallest free one that suits, else one that
// the claim's class provisions.
class ClaimMatcher {
 public:
  struct VolumeNodes {
    const PersistentVolume* volume;
    NodeMask nodes;
  };
  struct Failures {
    NodeMask unbindable;
    NodeMask short_of_storage;
  };
  // How one claim fares.
  struct Outcome : Failures {
    const PersistentVolumeClaim* claim;
    std::vector<VolumeNodes> volumes;  // The volume that it takes on these nodes.
  };

  explicit ClaimMatcher(const Cluster& cluster)
      : cluster_(cluster), largest_volumes_(cluster), nodes_with_storage_(cluster) {}

  NodeMask NodesOf(const PersistentVolume& volume) const;
  std::vector<Outcome> Match(const PodClass& pod, const NodeMask& nodes) { return Match(WaitingClaimsOf(pod), nodes); }
  // Where some claim gets no volume, by the reason of the first that fails there. It may say so of other nodes too.
  Failures FailuresOf(const PodClass& pod, const NodeMask& nodes);

 private:
  using Claims = std::vector<const PersistentVolumeClaim*>;
  // The failures on all nodes of claims that choose among local volumes. Taking one changes only its node's.
  struct LocalFailures {
    std::vector<ClaimSpec> specs;
    Failures failures;
    uint64_t position = 0;  // In the cluster's ChangeLog.
  };

  // Smallest first.
  Claims WaitingClaimsOf(const PodClass& pod) const;
  std::vector<Outcome> Match(const Claims& claims, const NodeMask& nodes);
  // Returns the nodes that are left for provisioning.
  NodeMask MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome);
  void Provision(const NodeMask& nodes, Outcome& outcome);
  // The largest volume of the class that each node has room for, by its CSIStorageCapacity objects.
  const IdVector<NodeId, int64_t>& LargestVolumes(const std::string& storage_class);
  const NodeMask& NodesWithStorage(const std::string& storage_class, int64_t bytes);
  uint64_t CapacityGeneration() const;

  Failures FindFailures(const Claims& claims, NodeMask nodes);
  bool ChoosesAmongLocalVolumes(const PersistentVolumeClaim& claim) const;
  const Failures& LocalFailuresOf(const Claims& claims);

  const Cluster& cluster_;
  KeyedCache<std::string, IdVector<NodeId, int64_t>> largest_volumes_;
  KeyedCache<std::pair<std::string, int64_t>, NodeMask> nodes_with_storage_;
  std::vector<LocalFailures> local_;
  uint64_t local_generation_ = 0;
};

}  // namespace stowage
