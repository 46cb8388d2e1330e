#pragma once

#include "framework/registry.h"
#include "plugins/resource_math.h"

namespace stowage {

// Keeps pods off nodes that lack room for their requests, and scores the rest by how full they would be.
class NodeResourcesFit final : public Plugin, public Filter, public Scorer {
 public:
  static constexpr std::string_view kName = "NodeResourcesFit";

  explicit NodeResourcesFit(const PluginContext& context);

  const FitStrategy& strategy() const { return strategy_; }

  bool IsNodeLocal() const override { return true; }
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& /*pod*/) override { return Spillover::kNone; }
  std::vector<Demand::Amount> CountedResources(const PodClass& pod) override;
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;
  bool Estimate(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet, NodeMask& unsure) override;

 private:
  bool Counts(const Demand::Amount& amount) const;

  const Cluster& cluster_;
  std::vector<std::string> ignored_resources_;
  std::vector<std::string> ignored_groups_;
  FitStrategy strategy_;
  ScoredResources scored_;
  // Kept for their memory.
  std::vector<ResourceTerm> needs_;
  NodeMask roomy_;
};

}  // namespace stowage
