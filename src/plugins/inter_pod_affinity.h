#pragma once

#include "cluster/domain_counts.h"
#include "cluster/memo.h"
#include "framework/bands.h"
#include "framework/registry.h"

namespace stowage {

// Places pods with, or apart from, the pods that their terms select, and honours the terms of the pods already placed.
// It reads counts by domain and never walks the pods.
class InterPodAffinity final : public Plugin, public Filter, public Scorer {
 public:
  static constexpr std::string_view kName = "InterPodAffinity";

  explicit InterPodAffinity(const PluginContext& context);

  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override {
    return RulesOf(pod).attracting.empty() && RulesOf(pod).repelling.empty() ? Spillover::kNone : Spillover::kAnyNode;
  }
  bool NeedsNeighbours(const PodClass& pod) override { return !RulesOf(pod).attracting.empty(); }
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;

 private:
  struct Rule {
    const DomainCounts* counts;
    const AffinityTerm* term;
    int32_t weight = 0;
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
  void BindHeldTerms(const PodClass& pod, Rules& rules) const;

  const Cluster& cluster_;
  int32_t hard_affinity_weight_;
  bool ignores_held_preferences_;
  Memo<uint64_t, Rules> rules_;
  const Rules no_rules_;
  Bands bands_;
  NodeMask occupied_;
};

}  // namespace stowage
