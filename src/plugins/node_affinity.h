#pragma once

#include "cluster/memo.h"
#include "framework/bands.h"
#include "framework/registry.h"

namespace stowage {

// Holds pods to their nodeSelector and node affinity, and to the profile's addedAffinity.
// Each distinct set of rules becomes masks once.
class NodeAffinity final : public Plugin, public PreFilter, public Filter, public Scorer {
 public:
  static constexpr std::string_view kName = "NodeAffinity";

  explicit NodeAffinity(const PluginContext& context);

  std::optional<std::string> Screen(const PodClass& pod, Sieve& sieve) override;
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& /*pod*/) override { return Spillover::kNone; }
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;

 private:
  struct Masks {
    NodeMask allowed;
    std::vector<NodeMask> preferred;  // One for each preferred term.
  };

  const Masks& MasksOf(const Shared<NodeRules>& rules);

  const NodeTable& nodes_;
  Shared<NodeRules> added_;
  Memo<Shared<NodeRules>, Masks> masks_;
  Bands bands_;
};

}  // namespace stowage
