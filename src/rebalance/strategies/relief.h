#pragma once

#include <vector>

#include "rebalance/strategies/utilization.h"

namespace stowage {

// LowNodeUtilization: takes pods off overutilized nodes, and pushes no other node over the target.
// Of pods that the eviction order does not tell apart, it takes those that cure the node in the fewest moves.
class Relief : public Utilization {
 public:
  using Utilization::Utilization;

  void Look() override;
  void Propose() override;
  void Guard(PodId pod, FeasibleNodes& feasible) override;
  void Report(Plan& plan) override;

 protected:
  // The overutilized nodes to act on, first things first.
  virtual std::vector<NodeId> RankSources(const NodeMask& nodes);
  std::string ReasonFor(NodeId node) const override;

 private:
  struct Candidate {
    PodId pod{};
    size_t tier = 0;  // Equal for pods that the order does not tell apart.
    Amounts share;
  };
  struct Source {
    NodeId node{};
    std::vector<Candidate> candidates;
  };

  bool IsBlind();
  std::vector<Candidate> CandidatesOn(NodeId node);
  // Returns whether it has more to do in a later wave.
  bool Relieve(Source& source);
  double Merit(NodeId node, const Amounts& share) const;
  bool FitsBandSomewhere(const Amounts& share) const;
  void Aim(FeasibleNodes& feasible) const;
  void NoteUnseenLoad(Plan& plan) const;

  std::vector<Source> sources_;
  NodeMask unsettled_;  // Nodes that an earlier pass touched, too lately to send pods to.
};

}  // namespace stowage
