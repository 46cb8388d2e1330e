#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps pods off cordoned nodes, unless they tolerate the cordon.
class NodeUnschedulable final : public Plugin, public Filter {
 public:
  static constexpr std::string_view kName = "NodeUnschedulable";

  explicit NodeUnschedulable(const PluginContext& context) : nodes_(context.cluster.nodes()) {}

  void Narrow(const PodClass& pod, Sieve& sieve) override {
    if (!sieve.nodes().Intersects(nodes_.cordoned()) || Tolerates(*pod.spec->tolerations, CordonTaint())) return;
    sieve.Drop(nodes_.cordoned(), {"node(s) were unschedulable"});
  }
  Spillover SpilloverOf(const PodClass& /*pod*/) override { return Spillover::kNone; }

 private:
  const NodeTable& nodes_;
};

}  // namespace stowage
