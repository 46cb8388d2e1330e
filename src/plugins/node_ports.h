#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps pods that claim the same host port on different nodes. Evicting the holder cures it.
class NodePorts final : public Plugin, public Filter {
 public:
  static constexpr std::string_view kName = "NodePorts";

  explicit NodePorts(const PluginContext& context) : cluster_(context.cluster) {}

  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override {
    return pod.spec->HostPorts().empty() ? Spillover::kNone : Spillover::kOwnNode;
  }
  std::string Shortfall(const PodClass& pod, NodeId node) override;

 private:
  template <class Visit>
  void ForEachClash(const PodClass& pod, Visit visit) const;

  const Cluster& cluster_;
};

}  // namespace stowage
