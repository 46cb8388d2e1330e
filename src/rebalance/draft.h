#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rebalance/planner.h"
#include "rebalance/strategy.h"
#include "rebalance/waves.h"

namespace stowage {

struct Step {
  Move move;
  std::optional<PodId> pod;  // Absent for a move that was made before this plan.
  std::optional<NodeId> from;
  std::optional<NodeId> to;
  NodeMask possible;
  std::optional<Ghost> ghost;
};

// Narrows a draft to one pod, to confirm its move.
struct Focus {
  PodId pod{};
  NodeId node{};
  std::optional<NodeId> planned;
  NodeMask later_sources;
};

struct Proposal {
  PodId pod{};
  std::string reason;
  bool removes = false;  // The pod goes for its own sake, and needs no better landing.
  LandingJudge aim;      // What the strategy asks of the landing, beyond every strategy's Guard.
};

// A plan in the making. It takes proposals through the caps, the budgets and the verifier, and makes the moves that
// pass on the cluster, so that each is judged on what the earlier ones leave. Its end undoes them all.
class Draft {
 public:
  enum class Outcome { kMoved, kKept, kWaits };
  // Hears of each step with 1, and with -1 if it is taken back.
  using Observer = std::function<void(const Step&, int sign)>;

  // Takes back the moves made during its life, unless they were kept.
  class Attempt {
   public:
    explicit Attempt(Draft& draft)
        : draft_(draft), trial_(draft.cluster_), steps_(draft.steps_.size()), wave_(draft.wave_) {}
    ~Attempt();
    void Commit();

   private:
    Draft& draft_;
    Trial trial_;
    size_t steps_;
    int32_t wave_;
  };

  Draft(Scheduler& scheduler, const Policy& policy, const PlanOptions& options, const Focus* focus);

  const Cluster& cluster() const { return cluster_; }
  Scheduler& scheduler() const { return scheduler_; }
  const Policy& policy() const { return policy_; }
  const PlanOptions& options() const { return options_; }
  const PodUsage& usage() const { return usage_; }
  const Focus* focus() const { return focus_; }
  bool verifies() const { return options_.mode != PlanMode::kUnverified; }
  bool is_first_round() const { return first_round_; }
  // The ready nodes that the policy selects, and those of them that pods may be taken from.
  const NodeMask& nodes() const { return nodes_; }
  const NodeMask& sources() const { return sources_; }

  std::span<const Step> steps() const { return steps_; }
  // The nodes that this pass has taken pods from, or is about to, and those that it has sent pods to.
  const NodeMask& drained() const { return drained_; }
  const NodeMask& filled() const { return filled_; }
  NodeMask NodesNamed(const NameSet& names) const;
  // Whether a pod is there to be proposed: it is bound, has not been evicted, and is within the focus.
  bool IsCandidate(PodId pod) const;
  bool WasEvicted(PodId pod) const { return step_of_.contains(pod); }
  // Where a pod or its replacement now is.
  std::optional<NodeId> Whereabouts(PodId pod) const;

  // Why no wave could take the pod, whatever its landing, or nothing.
  std::optional<std::string> WhyImmovable(const Mandate& mandate, PodId pod);
  // The part of that which is due to its budget or its fellow replicas.
  std::optional<std::string> WhyHeldBack(PodId pod);
  // Whether the pod must wait for a later wave. If so, there will be one.
  bool Postpones(PodId pod);
  Outcome Propose(const Mandate& mandate, Proposal proposal);
  // The next move opens a new wave. Returns whether any work was waiting for that.
  bool EndWave();
  void OpenWave();
  bool wave_is_empty() const { return steps_.size() == made_ || steps_.back().move.wave < wave_; }
  void StartRound() { first_round_ = false; }

  void Keep(const Mandate& mandate, PodId pod, std::string reason);
  std::optional<std::string> WhyKept(PodId pod) const;
  void Note(std::string note);

  void AddGuard(Strategy& strategy) { guards_.push_back(&strategy); }
  // It first hears of the steps so far.
  void Observe(Observer observer);

  Plan ToPlan();

 private:
  struct Traffic {
    int64_t out = 0;
    int64_t in = 0;
  };
  struct Kept {
    std::string_view strategy;
    std::string_view profile;
    std::string reason;
    bool capped = false;
  };

  void Recall(const Move& made);
  std::optional<std::string> WhyCapped(const Pod& pod, NodeId node) const;
  std::optional<std::string> Land(const Mandate& mandate, const Proposal& proposal, Step& step);
  void JudgeLanding(const Mandate& mandate, const Proposal& proposal, FeasibleNodes& feasible) const;
  std::vector<Ghost> GhostsFor(NodeId from) const;
  void Count(const Step& step, int sign);

  Scheduler& scheduler_;
  Cluster& cluster_;
  const Policy& policy_;
  const PlanOptions& options_;
  const Focus* focus_;
  Trial trial_;
  Verifier verifier_;
  Waves waves_;
  PodUsage usage_;
  NodeMask nodes_;
  NodeMask sources_;
  NodeMask unready_;
  std::vector<Strategy*> guards_;
  std::vector<Observer> observers_;

  std::vector<Step> steps_;
  size_t made_ = 0;  // The first this many steps are history.
  std::vector<Ghost> departing_;
  FlatMap<PodId, size_t> step_of_;
  IdVector<NodeId, Traffic> traffic_;
  NodeMask drained_;
  NodeMask filled_;
  FlatMap<std::string, int64_t> evicted_by_namespace_;
  int32_t wave_ = 1;
  bool work_waits_ = false;
  bool first_round_ = true;

  FlatMap<PodId, std::string> waits_for_;
  FlatMap<PodId, Kept> kept_;
  std::vector<std::string> notes_;
};

}  // namespace stowage
