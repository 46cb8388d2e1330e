#pragma once

#include "cluster/memo.h"
#include "cpus/core_survey.h"
#include "framework/plugin.h"
#include "framework/registry.h"

namespace stowage {

// Keeps a Guaranteed pod off a node whose kubelet would refuse it, because its whole CPUs fit in no one NUMA node.
// It judges only nodes whose NodeResourceTopology has the single-numa-node policy, and leaves pinned pods to
// CpuPinning.
class NumaAlignment final : public Plugin, public Filter {
 public:
  static constexpr std::string_view kName = "NumaAlignment";

  explicit NumaAlignment(const PluginContext& context)
      : cluster_(context.cluster), survey_(cluster_), cores_(cluster_), verdicts_(cluster_) {}

  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override { return Concerns(pod) ? Spillover::kOwnNode : Spillover::kNone; }
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  std::vector<std::string> TakeWarnings() override { return survey_.TakeWarnings(); }

 private:
  bool Concerns(const PodClass& pod) const;
  // No cores for a node without the policy.
  const NodeCores& CoresOf(NodeId node);

  const Cluster& cluster_;
  CoreSurvey survey_;
  NodeMemo<NodeCores> cores_;
  NodeMemo<bool> verdicts_;  // On the last spec, since replicas come in runs.
};

}  // namespace stowage
