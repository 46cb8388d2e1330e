#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "rebalance/plan/goal.h"
#include "rebalance/plan/landing_predictor.h"

namespace stowage {

// Drops the nodes where a landing would be no good. Each reason completes "node-1, which ...".
using DestinationFilter = std::function<void(FeasibleNodes&)>;

// Finds what would replace a pod and where that would land, and refuses the move unless every goal accepts it.
class MoveVerifier {
 public:
  struct Request {
    Goal& goal;
    PodId pod{};
    std::span<const TerminatingPod> terminating;
    DestinationFilter filter;       // What the search asks, beyond the goals.
    std::optional<NodeId> planned;  // A steered move goes there if it can. Its own node stands for other devices there.
    const NodeMask* other_sources = nullptr;  // See Relocation.
    uint64_t draw = 0;  // If not 0, a predicted landing is drawn by it from all that are possible, not only the likely.
  };

  explicit MoveVerifier(const Pass& pass)
      : pass_(pass), scheduler_(pass.scheduler()), cluster_(scheduler_.cluster()), predictor_(pass) {}

  // It must outlive the verifier's use.
  void AddGoal(Goal& goal) { goals_.push_back(&goal); }

  // On success the move is made within the Trial that is open. A removal may have no landing.
  OrRefusal<std::optional<Landing>> Verify(const Request& request);
  // What would replace a pod that is to move, if anything would and its landing can be judged.
  OrRefusal<Replacement> ReplacementFor(PodId pod);
  // Whether the move last verified has no landing because its replacement will wait for a new node.
  bool awaits_node() const { return awaits_node_; }

  // What the reader of a plan should know about the answers so far.
  std::vector<std::string> Notes() const;

 private:
  using Candidates = LandingPredictor::Candidates;

  // Adds the replacement and its new objects, and a copy of the pod that is terminating. The landing has no node yet.
  std::pair<PodId, Landing> Stage(Trial& trial, PodId pod, Replacement replacement) const;
  tl::expected<Replacement, NoReplacement> ModelReplacement(const Pod& pod);
  std::optional<std::string> WhyUnknown(const Replacement& replacement);
  std::optional<std::string> WhyVolumesStay(PodId pod, const Replacement& replacement) const;

  OrRefusal<std::optional<Landing>> Relocate(const Request& request, Replacement replacement);
  // If the profile counts on an autoscaler and the staged replacement needs one, it leaves only the eviction in
  // `trial`.
  bool AwaitNewNode(const Request& request, Trial& trial, PodId replacement);
  // Drops the nodes where the replacement's required pod affinity rests on pods that are leaving.
  void RequireLastingAffinity(const Relocation& move, FeasibleNodes& feasible) const;
  void FilterDestinations(const Request& request, PodId replacement, FeasibleNodes& feasible) const;
  std::optional<std::string> Judge(const Request& request, PodId replacement, Candidates& candidates);
  std::string Objection(const Request& request, PodId replacement, NodeId node) const;

  OrRefusal<std::optional<Landing>> Remove(const Request& request,
                                           tl::expected<Replacement, NoReplacement> replacement);
  OrRefusal<std::optional<Landing>> ReplaceAnywhere(const Request& request, Replacement replacement);
  // Nothing unless the replacement is sure to come back to the pod's node, and fits there.
  std::optional<Landing> ReplaceInPlace(const Request& request, Replacement replacement);
  std::optional<Landing> ReplaceOnNamedNode(PodId pod);
  void TakeOffForGood(PodId pod);

  const Pass& pass_;
  Scheduler& scheduler_;
  Cluster& cluster_;
  LandingPredictor predictor_;
  std::vector<Goal*> goals_;
  std::set<std::string> unknown_schedulers_;
  bool awaits_node_ = false;
  bool has_guessed_ = false;
  bool hampered_by_sampling_ = false;  // A move was refused only because kube-scheduler might not see the best nodes.
};

}  // namespace stowage
