#pragma once

#include "cluster/caches.h"
#include "cluster/domain_counts.h"
#include "framework/registry.h"
#include "framework/score_normalizer.h"
#include "plugins/topology/default_spread_selectors.h"

namespace stowage {

// Spreads pods over zones, hosts or any other label, by their own constraints or else the profile's defaults.
// A decision costs a mask operation for each distinct count, however many pods are placed.
class PodTopologySpread final : public Plugin, public FilterPlugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "PodTopologySpread";
  static PluginInputs Inputs();

  explicit PodTopologySpread(const PluginContext& context);

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return RulesOf(pod).hard.empty() ? PlacementScope::kNone : PlacementScope::kAnyNode;
  }
  std::optional<std::vector<PodSelector>> CountedPods(const PodClass& pod) override;
  void ExcludeBeyondPreemption(const PodClass& pod, NodeMask& nodes) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  // A constraint bound to the counts that it reads.
  struct Rule {
    const SpreadConstraint* constraint = nullptr;
    const Topology* topology = nullptr;
    const DomainCounts* counts = nullptr;
    int32_t self = 0;  // 1 if the pod counts toward its own constraint.
    bool per_node = false;

    // The highest count at which a domain may take the pod.
    int64_t HighestAllowed() const;
  };
  struct Rules {
    std::vector<SpreadConstraint> derived;  // Empty where the constraints of the spec serve as they are.
    std::vector<Rule> hard;
    std::vector<Rule> soft;
    bool soft_needs_all_keys = true;
  };

  const Rules& RulesOf(const PodClass& pod);
  std::vector<SpreadConstraint> DeriveConstraints(const PodClass& pod) const;
  std::vector<Rule> Bind(const PodClass& pod, const std::vector<SpreadConstraint>& constraints, bool hard,
                         bool needs_all_keys) const;

  const Cluster& cluster_;
  Features features_;
  std::vector<SpreadConstraint> defaults_;
  bool system_defaults_ = true;

  KeyedCache<uint64_t, Rules> rules_;
  const Rules no_rules_;
  ScoreNormalizer normalizer_;
  NodeMask scored_;
};

}  // namespace stowage
