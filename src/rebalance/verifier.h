#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rebalance/plan.h"
#include "schedule/scheduler.h"

namespace stowage {

// An evicted pod that may still be terminating, and holding its room, when a replacement is scheduled.
struct Ghost {
  PodId pod{};
  NodeId node{};
  AllocationPtr allocation;
};

struct Landing {
  NodeId node{};
  NodeMask possible;  // Every node that the scheduler may pick, `node` among them.
  Ghost ghost;        // Of the pod that moved.
};

// Drops the nodes where a landing would be no good. Each reason completes "node-1, which ...".
// It is called with the pod still on its own node.
using LandingJudge = std::function<void(FeasibleNodes&)>;

// percentageOfNodesToScore by scheduler name, where it is set.
using SamplePercents = FlatMap<std::string, int32_t>;

// How many of the best nodes kube-scheduler may end up on, when it scores only a sample of the feasible ones.
size_t ContenderCount(size_t nodes, size_t feasible, int32_t percent_to_score);

// Finds where a pod's replacement would land, with the pod's own profile. A landing must hold both while the evicted
// pods are terminating and once they have gone. On success the move is made within the Trial that is open.
class Verifier {
 public:
  template <class T>
  using OrRefusal = tl::expected<T, std::string>;

  Verifier(Scheduler& scheduler, PlanMode mode, const SamplePercents& samples)
      : scheduler_(scheduler), cluster_(scheduler.cluster()), mode_(mode), samples_(samples) {}

  // The pod must end up on another node, and one that `judge` accepts.
  OrRefusal<Landing> Relocate(PodId pod, std::span<const Ghost> ghosts, const LandingJudge& judge);
  // The pod goes for its own sake, so any node will do. Nothing where the landing cannot be known.
  OrRefusal<std::optional<Landing>> Replace(PodId pod);

  // Whether a move was refused only because kube-scheduler might not see the best nodes.
  bool hampered_by_sampling() const { return hampered_by_sampling_; }

 private:
  struct Prospects {
    NodeMask nodes;   // Predicted: those that the scheduler may pick. Steered: those that are feasible.
    NodeMask likely;  // Predicted: those that score best.
  };

  std::optional<std::string> WhyUnknowable(PodId pod) const;
  OrRefusal<Prospects> Foresee(PodId pod, PodId replacement, std::span<const Ghost> ghosts, const Ghost& own);
  Prospects ProspectsNow(PodId replacement);
  std::optional<std::string> Judge(PodId pod, PodId replacement, const LandingJudge& judge, Prospects& prospects);
  std::string Objection(NodeId node, const LandingJudge& judge) const;
  std::string NoFit(PodId replacement);
  Ghost MakeGhost(Trial& trial, PodId pod) const;

  Scheduler& scheduler_;
  Cluster& cluster_;
  PlanMode mode_;
  const SamplePercents& samples_;
  bool hampered_by_sampling_ = false;
  std::vector<int32_t> top_scores_;  // Kept for its memory.
};

}  // namespace stowage
