#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "rebalance/plan/pass_progress.h"
#include "rebalance/policy/policy.h"
#include "schedule/scheduler.h"

namespace stowage {

class Pass;

// What one strategy of the policy works with. All of it outlives the strategy.
struct StrategyContext {
  const Pass& pass;
  size_t position;  // In Pass::strategies.
  const StrategyEntry& entry;
  const PolicyProfile& profile;
  const Evictor& evictor;
};

// One run of a policy over a cluster: what both planning its moves and checking them need to know.
class Pass {
 public:
  // All three must outlive it.
  Pass(Scheduler& scheduler, const Policy& policy, const PlanOptions& options);
  Pass(const Pass&) = delete;

  // Call it first, and whenever the cluster has changed other than by this pass's plan.
  [[nodiscard]] Result<> Refresh();

  Scheduler& scheduler() const { return scheduler_; }
  const Cluster& cluster() const { return scheduler_.cluster(); }
  const Policy& policy() const { return policy_; }
  const PlanOptions& options() const { return options_; }
  PassProgress& progress() { return progress_; }
  const PassProgress& progress() const { return progress_; }
  // The deschedule plugins of every profile, and then the balance plugins.
  std::span<const StrategyContext> strategies() const { return strategies_; }
  // The ready nodes that the policy selects.
  const NodeMask& nodes() const { return nodes_; }
  bool HasEnoughNodes() const { return nodes_.Count() >= 2; }
  bool steers() const { return options_.mode == PlanMode::kSteered; }
  bool IsCancelled() const { return options_.stop.stop_requested(); }

  // Whether a pod is there to be evicted: it is bound, and has not been evicted yet.
  bool IsCandidate(PodId pod) const { return !cluster().pod(pod).node_name.empty() && !progress_.WasEvicted(pod); }
  // The node that a candidate is bound to. A finished pod has one too, unless that node has gone.
  std::optional<NodeId> BoundNode(PodId pod) const;
  // The move's pod, unless it has gone.
  std::optional<PodId> FindPod(const Move& move) const;

 private:
  Scheduler& scheduler_;
  const Policy& policy_;
  const PlanOptions& options_;
  PassProgress progress_;
  std::deque<Evictor> evictors_;
  std::vector<StrategyContext> strategies_;
  NodeMask nodes_;
};

// The candidates on the policy's nodes that `is_wanted` accepts, in the profile's eviction order. Where it gives none,
// they come by node and in the descheduler's order, and `prioritize` may then reorder them.
std::vector<PodId> FindPodsToEvict(const StrategyContext& context, const std::function<bool(PodId)>& is_wanted,
                                   const std::function<void(std::vector<PodId>&)>& prioritize = {});

}  // namespace stowage
