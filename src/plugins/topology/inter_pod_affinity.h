#pragma once

#include "cluster/caches.h"
#include "cluster/pod_counts.h"
#include "framework/registry.h"
#include "framework/score_normalizer.h"

namespace stowage {

// Places pods with, or apart from, the pods that their terms select, and honours the terms of the pods already placed.
// It reads counts by domain and never walks the pods.
class InterPodAffinity final : public Plugin, public FilterPlugin, public ScorePlugin {
 public:
  static constexpr std::string_view kName = "InterPodAffinity";
  static PluginInputs Inputs();

  explicit InterPodAffinity(const PluginContext& context);

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return RulesOf(pod).attracting.empty() && RulesOf(pod).repelling.empty() ? PlacementScope::kNone
                                                                             : PlacementScope::kAnyNode;
  }
  bool RequiresOtherPods(const PodClass& pod) override { return !RulesOf(pod).attracting.empty(); }
  std::optional<std::vector<PodSelector>> CountedPods(const PodClass& pod) override;
  void ExcludeBeyondPreemption(const PodClass& pod, NodeMask& nodes) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  struct Rule {
    NetCounts counts;
    const AffinityTerm* term;
    int32_t weight = 0;
    const PodCounts::ExistingPodTerm* held = nullptr;  // Null for the pod's own term.
  };
  struct Rules {
    std::vector<Rule> attracting;  // The pod's own required terms.
    std::vector<Rule> repelling;
    std::vector<Rule> repelled_by;  // Required terms of placed pods.
    std::vector<Rule> weighted;     // Anyone's terms that add to the score.
    bool attracts_itself = false;

    // The first pod of a group that wants to stay together may go anywhere.
    bool StartsGroup() const;
  };

  const Rules& RulesOf(const PodClass& pod);
  void BindOwnTerms(const PodClass& pod, Rules& rules) const;
  void BindExistingPodTerms(const PodClass& pod, Rules& rules) const;

  const Cluster& cluster_;
  int32_t hard_affinity_weight_;
  bool ignores_existing_preferences_;
  KeyedCache<uint64_t, Rules> rules_;
  const Rules no_rules_;
  ScoreNormalizer normalizer_;
  NodeMask occupied_;
};

}  // namespace stowage
