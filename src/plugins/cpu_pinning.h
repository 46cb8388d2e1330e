#pragma once

#include "cluster/memo.h"
#include "cpus/core_survey.h"
#include "framework/plugin.h"
#include "framework/registry.h"

namespace stowage {

// Gives a pod that asks for it cores of its own, and records them in its annotations. It keeps no state that the pods
// do not hold, so it needs no undo and survives a restart. Other pods cost it two lookups.
class CpuPinning final : public Plugin, public PreFilter, public Filter, public Reserver {
 public:
  static constexpr std::string_view kName = "CpuPinning";

  explicit CpuPinning(const PluginContext& context);

  CoreSharing sharing() const { return sharing_; }
  // Overrides the args. No pod may hold a grant from before.
  void SetSharing(CoreSharing sharing);

  // Why no node could give the pin that the pod asks for, or nothing.
  std::optional<std::string> FaultIn(const PodClass& pod) const;

  std::optional<std::string> Screen(const PodClass& pod, Sieve& /*sieve*/) override { return FaultIn(pod); }
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override;
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Reserve(const PodClass& pod, NodeId node, Grant& grant) override;
  std::vector<std::string> TakeWarnings() override { return survey_.TakeWarnings(); }

  // How many replicas the node's cores hold, up to `most`.
  int64_t Count(const PodClass& pod, NodeId node, int64_t most);

 private:
  enum class Verdict { kFits, kTooFewCores, kTooManyShared, kStraddles };

  // Nothing for a pod that asks for no pin, or for one that cannot be given.
  std::optional<CoreRequest> RequestOf(const PodClass& pod) const;
  const NodeCores& CoresOf(NodeId node);
  Verdict Judge(const CoreRequest& request, int64_t memory, NodeId node);

  CoreSharing sharing_;
  uint64_t sharing_revision_ = 0;
  CoreSurvey survey_;
  NodeMemo<NodeCores> cores_;
  NodeMemo<Verdict> verdicts_;  // On the last request, since replicas come in runs.
};

}  // namespace stowage
