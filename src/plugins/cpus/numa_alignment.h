#pragma once

#include "cluster/caches.h"
#include "framework/plugin.h"
#include "framework/registry.h"
#include "plugins/cpus/cpu_topology_reader.h"

namespace stowage {

// Keeps a Guaranteed pod off a node whose kubelet would refuse it, because its whole CPUs fit in no one NUMA node.
// It judges only nodes whose NodeResourceTopology has the single-numa-node policy, and leaves pinned pods to
// CpuPinning.
class NumaAlignment final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NumaAlignment";
  static PluginInputs Inputs() { return CpuTopologyReader::Inputs(); }

  explicit NumaAlignment(const PluginContext& context)
      : cluster_(context.cluster), reader_(cluster_), cores_(cluster_), verdicts_(cluster_) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return Concerns(pod) ? PlacementScope::kOwnNode : PlacementScope::kNone;
  }
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  std::vector<std::string> TakeWarnings() override { return reader_.TakeWarnings(); }

 private:
  bool Concerns(const PodClass& pod) const;
  // No cores for a node without the policy.
  const NodeCores& CoresOf(NodeId node);

  const Cluster& cluster_;
  CpuTopologyReader reader_;
  PerNodeCache<NodeCores> cores_;
  PerNodeCache<bool> verdicts_;  // On the last spec, since replicas come in runs.
};

}  // namespace stowage
