#pragma once

#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/landing.h"
#include "rebalance/plan/pass.h"

namespace stowage {

template <class T>
using OrRefusal = tl::expected<T, std::string>;

// How many of the best nodes kube-scheduler may end up on, when it scores only a sample of the feasible ones.
size_t ContenderCount(size_t nodes, size_t feasible, int32_t percent_to_score);

// Finds the nodes that a replacement may land on, with its own profile. It minds both the time when the evicted pods
// are terminating and the time when they have gone.
class LandingPredictor {
 public:
  struct Candidates {
    NodeMask nodes;   // Predicted: those that the scheduler may pick. Steered: those that are feasible.
    NodeMask likely;  // Predicted: those that score best.
  };
  struct Question {
    PodId pod{};
    PodId replacement{};
    std::span<const TerminatingPod> others;  // They are off their nodes.
    const TerminatingPod* own = nullptr;     // Null where the replacement is made only once the pod has gone.
    std::optional<NodeId> only;              // For a steered move: no other node is tried, and a refusal has no words.
  };

  explicit LandingPredictor(const Pass& pass)
      : pass_(pass), scheduler_(pass.scheduler()), cluster_(scheduler_.cluster()) {}

  // It leaves the cluster as it was.
  OrRefusal<Candidates> PredictNodes(const Question& question);
  // Whether the pod's scheduler scores only some of the nodes.
  bool IsSampled(PodId pod) const { return ContendersFor(pod, cluster_.nodes().size()) > 1; }
  // The refusal for a replacement that fits nowhere.
  std::string WhyPending(PodId replacement) const;

 private:
  Candidates CandidatesNow(const Question& question);
  size_t ContendersFor(PodId pod, size_t feasible) const;

  const Pass& pass_;
  Scheduler& scheduler_;
  Cluster& cluster_;
};

}  // namespace stowage
