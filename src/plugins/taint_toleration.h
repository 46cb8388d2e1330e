#pragma once

#include "cluster/memo.h"
#include "framework/bands.h"
#include "framework/registry.h"

namespace stowage {

// Keeps pods off nodes whose taints they do not tolerate, and prefers nodes with few PreferNoSchedule taints.
// Each distinct list of tolerations is matched against each distinct taint once.
class TaintToleration final : public Plugin, public Filter, public Scorer {
 public:
  static constexpr std::string_view kName = "TaintToleration";

  explicit TaintToleration(const PluginContext& context);

  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& /*pod*/) override { return Spillover::kNone; }
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;

 private:
  struct Untolerated {
    NodeMask barred;
    std::vector<const NodeMask*> discouraged;  // One mask for each PreferNoSchedule taint.
  };

  const Untolerated& Match(const PodClass& pod);

  const NodeTable& nodes_;
  Memo<Shared<Tolerations>, Untolerated> matches_;
  Bands bands_;
};

}  // namespace stowage
