#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "framework/diagnosis.h"
#include "framework/feasible_nodes.h"
#include "framework/node_scores.h"
#include "framework/plugin_inputs.h"
#include "framework/pre_bind.h"

// A plugin derives from Plugin and from the extension points that it runs at. It belongs to one profile and one
// cluster. It judges a whole set of nodes in one call, and may keep caches, but never changes the cluster.
namespace stowage {

class Framework;
class Nominees;
class ScorePlugin;

class Plugin {
 public:
  virtual ~Plugin() = default;

  // A pod with none of these traits is one that it would never set aside, reject, score or reserve for. Decisions on
  // such a pod pass it over. A node-local plugin may name only kExtendedResources, since its answers are kept by
  // requests.
  virtual PodTraits ConcernedTraits() const { return PodTraits::kAnyPod; }
  // True promises that its verdict and score for a node depend on nothing but the pod's PodResources and that node's
  // own state, as ChangeLog records it. The framework then asks again only about the nodes that changed.
  virtual bool IsNodeLocal() const { return false; }
  // A node-local plugin raises this to void all that it has answered.
  virtual uint64_t Revision() { return 0; }
  // Faults in the cluster's objects that it has worked around since the last call.
  virtual std::vector<std::string> TakeWarnings() { return {}; }
};

// preEnqueue
class PreEnqueuePlugin {
 public:
  virtual ~PreEnqueuePlugin() = default;
  // Why the pod must not be tried yet, or nothing.
  virtual std::optional<std::string> PreEnqueue(const PodClass& pod) = 0;
  // Whether a controller has yet to make objects that the pod needs. Only a live scheduler asks, and the pod then waits
  // without a condition. A what-if stands in for the controller.
  virtual bool AwaitsObjects(const PodClass& /*pod*/) { return false; }
};

// queueSort
class QueueSortPlugin {
 public:
  virtual ~QueueSortPlugin() = default;
  // Pods with higher keys go first, and those with equal keys by age.
  virtual int64_t SortKey(const PodClass& pod) const = 0;
};

// preFilter
class PreFilterPlugin {
 public:
  virtual ~PreFilterPlugin() = default;
  // Why no node can take the pod, whatever is evicted, or nothing. It may also drop nodes that no filter need look at.
  virtual std::optional<std::string> PreFilter(const PodClass& pod, FeasibleNodes& feasible) = 0;
  // Whether placing a pod on any node can change its verdict on this one.
  virtual bool CountsPlacedPods(const PodClass& /*pod*/) { return false; }
};

// Where placing a pod can change a filter's verdict on the next replica, other than through its counted resources.
enum class PlacementScope {
  kNone,
  kOwnNodeCountable,  // And FilterPlugin::CountReplicas can say how many fit there.
  kOwnNode,
  kAnyNode,
};

struct ReplicaLimit {
  int64_t count = 0;
  std::string_view reason;  // Why no more fit.
};

// filter
class FilterPlugin {
 public:
  virtual ~FilterPlugin() = default;
  virtual void Filter(const PodClass& pod, FeasibleNodes& feasible) = 0;

  // Whether evicting pods from a node that it passes could make it fail.
  virtual bool RequiresOtherPods(const PodClass& /*pod*/) { return false; }
  // Drops nodes that it rejects for pods on other nodes, so that no eviction there could help. It only saves time.
  virtual void ExcludeBeyondPreemption(const PodClass& /*pod*/, NodeMask& /*nodes*/) {}
  // For a search that takes these pods off several nodes. While the result lives, what they hold that the pod may not
  // preempt for stays held.
  virtual std::shared_ptr<void> HoldAgainstPreemption(const PodClass& /*pod*/, std::span<const PodId> /*victims*/) {
    return nullptr;
  }
  // For a filter that rejects with ResolvableBy::kFreeResources: the requests that must each fit in a node's free
  // amount.
  virtual std::vector<PodResources::Amount> CountedResources(const PodClass& /*pod*/) { return {}; }
  // The less it is, the fewer replicas must be tried to count how many fit. The default is always safe.
  virtual PlacementScope PlacementScopeOf(const PodClass& /*pod*/) { return PlacementScope::kAnyNode; }
  // How many replicas fit on the node, up to `most`. It is asked only where the scope is kOwnNodeCountable.
  virtual ReplicaLimit CountReplicas(const PodClass& /*pod*/, NodeId /*node*/, int64_t most) { return {most}; }
  // Both tell whose placement can change its verdict on `pod`, which spares trying the nominated pods that cannot
  // matter. They are asked only where the pod's scope is not kNone, and DependsOn only where CountedPods gives nothing.
  virtual std::optional<std::vector<PodSelector>> CountedPods(const PodClass& /*pod*/) { return std::nullopt; }
  virtual bool DependsOn(const PodClass& /*pod*/, const PodClass& /*other*/) { return true; }

  // One sentence for a person on just how far this node falls short. Empty where the reason says it all.
  virtual std::string ExplainRejection(const PodClass& /*pod*/, NodeId /*node*/) { return {}; }
};

struct Preemption {
  NodeId node{};
  std::vector<PodId> victims;  // Most important first.
  int32_t broken_budgets = 0;  // The victims that their budgets do not allow.
};

struct PreemptionRequest {
  PodId pod{};
  const Diagnosis& diagnosis;
  Nominees& nominees;  // The pod must leave room for these.
  bool strict_budgets = false;
  // If set, it gets every node's victims, and none is chosen.
  std::vector<Preemption>* candidates = nullptr;
};

// Whom one preemptor may evict, where victims are chosen across nodes. By itself, any pod of a lower priority.
class VictimRule {
 public:
  explicit VictimRule(int32_t priority) : priority_(priority) {}
  virtual ~VictimRule() = default;

  // `priority` is the victim's own, or its gang's.
  virtual bool Allows(const PodClass& /*victim*/, int32_t priority) const { return priority < priority_; }
  // For a rule that lets only so much be taken. Count says whether these may go after those since StartCount.
  virtual void StartCount() {}
  virtual bool Count(std::span<const PodClass* const> /*victims*/) { return true; }

 private:
  int32_t priority_;
};

// postFilter
class PostFilterPlugin {
 public:
  virtual ~PostFilterPlugin() = default;
  // The evictions that would let the pod fit. It may try them on the cluster, and leaves it as it was.
  virtual std::optional<Preemption> PostFilter(const PreemptionRequest& request, Cluster& cluster,
                                               Framework& framework) = 0;
  // Its rule for a preemption that PostFilter cannot make: one for a gang's `pods`, or one that meets a gang.
  virtual std::unique_ptr<VictimRule> VictimRuleFor(std::span<const PodId> /*pods*/, int32_t priority) {
    return std::make_unique<VictimRule>(priority);
  }
  // Whether all its preemptions are made by that rule, which may also take pods of a higher priority.
  virtual bool LooksAcrossNodes() const { return false; }
};

struct Deallocation {
  std::string message;               // Follows the pod's diagnosis.
  std::vector<ObjectPatch> patches;  // Sent in order. If there are any, the pod does not preempt.
};

// postFilter, ahead of preemption. Only a live scheduler asks.
class DeallocatePlugin {
 public:
  virtual ~DeallocatePlugin() = default;
  // Gives up what an earlier attempt was given, where that now keeps the pod off every node.
  virtual std::optional<Deallocation> Deallocate(PodId pod, Framework& framework) = 0;
  // Whether victims that have left the pod's nominated node still hold something that is about to come free.
  virtual bool AwaitsRelease(const PodClass& pod, NodeId node) = 0;
};

// A quicker way to find the best nodes: one pass that stands for all of a profile's node-local scorers.
class ScoreEstimator {
 public:
  virtual ~ScoreEstimator() = default;

  // False for a scorer that it cannot stand for.
  virtual bool Include(ScorePlugin& scorer, int32_t weight) = 0;
  // Gives each of `nodes` no less than its weighted total, and more only where it sets `unsure`. It says nothing of the
  // other nodes. False where it cannot.
  virtual bool Estimate(const PodClass& pod, const NodeMask& nodes, ScoreColumn& column, NodeMask& unsure) = 0;
  // The exact totals of a few nodes, for the pod of the last Estimate. Valid until the next call.
  virtual std::span<const int32_t> TotalsOf(std::span<const NodeId> nodes) = 0;
};

// score
class ScorePlugin {
 public:
  virtual ~ScorePlugin() = default;
  // Adds a normalized score for each of `nodes`, which are the feasible ones, or some of them for a node-local plugin.
  virtual void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) = 0;

  // Whether a tie should go to the first node by name, which packs better than a draw.
  virtual bool FillsNodesInOrder() const { return false; }
  // Whether it prefers the emptiest nodes, and so works against consolidation.
  virtual bool SpreadsPods() const { return false; }
  // For a scorer that can fail: a filter that finds out, and runs after the others. So whoever has found feasible nodes
  // can also score them.
  virtual FilterPlugin* FailureCheck() { return nullptr; }
  // For a node-local scorer. The caller must Include each scorer, this one too.
  virtual std::unique_ptr<ScoreEstimator> MakeEstimator() { return nullptr; }
};

// reserve
class ReservePlugin {
 public:
  virtual ~ReservePlugin() = default;
  // Chooses what the pod gets on a node, where it may not fit. The cluster holds it from Place to Unplace.
  virtual void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) = 0;
};

// preBind
class PreBindPlugin {
 public:
  virtual ~PreBindPlugin() = default;
  // What makes this plugin's part of the allocation real, or nothing. Only a live scheduler asks, once the pod is
  // placed.
  virtual std::optional<PreBindWork> PreBind(PodId pod, NodeId node, const Allocation& allocation) = 0;
};

}  // namespace stowage
