#pragma once

#include <chrono>

#include "cluster/memo.h"
#include "framework/registry.h"

namespace stowage {

// Keeps a pod on nodes that reach its bound volumes, and on which each claim that waits for it can get a volume: the
// smallest free one that suits, else one that its class provisions. Reserve promises those volumes to the pod.
class VolumeBinding final : public Plugin, public PreFilter, public Filter, public Reserver {
 public:
  static constexpr std::string_view kName = "VolumeBinding";

  explicit VolumeBinding(const PluginContext& context);

  // How long a live scheduler waits for the promised volumes to be bound.
  std::chrono::seconds bind_timeout() const { return bind_timeout_; }

  std::optional<std::string> Screen(const PodClass& pod, Sieve& sieve) override;
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override {
    return pod.spec->claims.empty() ? Spillover::kNone : Spillover::kAnyNode;
  }
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Grant& grant) override;

 private:
  struct Reach {
    const Volume* volume;
    NodeMask nodes;
  };
  // How one waiting claim fares on each node.
  struct Outcome {
    const Claim* claim;
    std::vector<Reach> volumes;  // The volume that it takes on these nodes.
    NodeMask unbindable;
    NodeMask short_of_storage;
  };

  NodeMask ReachOf(const Volume& volume) const;
  // The volumes of a class that are free or only reserved, smallest first.
  const std::vector<Reach>& UnboundVolumes(std::string_view storage_class);
  std::vector<Outcome> MatchWaitingClaims(const PodClass& pod, const NodeMask& nodes);
  // Returns the nodes that are left for provisioning.
  NodeMask MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome);
  void Provision(const NodeMask& nodes, Outcome& outcome) const;

  const Cluster& cluster_;
  std::chrono::seconds bind_timeout_;
  Memo<std::string, std::vector<Reach>> unbound_volumes_;
};

}  // namespace stowage
