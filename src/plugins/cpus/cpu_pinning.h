#pragma once

#include "cluster/caches.h"
#include "framework/plugin.h"
#include "framework/registry.h"
#include "plugins/cpus/cpu_topology_reader.h"

namespace stowage {

// Gives a pod that asks for it cores of its own, and records them in its annotations. It keeps no state that the pods
// do not hold, so it needs no undo and survives a restart.
class CpuPinning final : public Plugin, public PreFilterPlugin, public FilterPlugin, public ReservePlugin {
 public:
  static constexpr std::string_view kName = "CpuPinning";
  static PluginInputs Inputs() { return CpuTopologyReader::Inputs(); }

  // Settings that win over the args.
  struct Overrides {
    std::optional<int64_t> share_base;
    std::optional<int64_t> max_share;
  };

  static CoreSharing SharingOf(Field args, const Overrides& overrides);
  // Why no node could give the pin that the pod asks for, or nothing.
  static std::optional<std::string> FaultIn(const PodClass& pod, const CoreSharing& sharing);

  explicit CpuPinning(const PluginContext& context, const Overrides& overrides = {});

  PodTraits ConcernedTraits() const override { return PodTraits::kAnnotations | PodTraits::kKoordinatorQos; }
  std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) override {
    return FaultIn(pod, sharing_);
  }
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override;
  ReplicaLimit CountReplicas(const PodClass& pod, NodeId node, int64_t most) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;
  std::vector<std::string> TakeWarnings() override { return reader_.TakeWarnings(); }

 private:
  enum class Verdict { kFits, kTooFewCores, kTooManyShared, kStraddles };

  // Nothing for a pod that asks for no pin, or for one that cannot be given.
  std::optional<CoreRequest> RequestOf(const PodClass& pod) const;
  const NodeCores& CoresOf(NodeId node);
  Verdict Judge(const CoreRequest& request, int64_t memory, NodeId node);

  const CoreSharing sharing_;
  CpuTopologyReader reader_;
  PerNodeCache<NodeCores> cores_;
  PerNodeCache<Verdict> verdicts_;  // On the last request, since replicas come in runs.
};

}  // namespace stowage
