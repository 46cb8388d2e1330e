#include "rebalance/saved/resume.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/optimize/removal_rules.h"
#include "rebalance/optimize/shrink_goal.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/saved/pending_pods.h"

namespace stowage {
namespace {

using SharedNames = std::shared_ptr<std::vector<std::string>>;

bool IsClusterOfPlan(const SavedPlan& saved, const Cluster& cluster) {
  const auto* system = cluster.objects().Find<Namespace>("kube-system");
  if (system && Contains(saved.cluster_uids, system->meta.uid)) return true;
  for (const NodeId node : cluster.nodes().all()) {
    if (Contains(saved.cluster_uids, cluster.nodes()[node].meta.uid)) return true;
  }
  return false;
}

class Resumption {
 public:
  Resumption(const SavedPlan& saved, const Pass& pass) : saved_(saved), pass_(pass), cluster_(pass.cluster()) {}

  Result<ResumedPlan> Run(Time now) {
    for (const Move& move : saved_.moves) STOWAGE_TRY(Take(move));
    for (const StrategyContext& context : pass_.strategies()) {
      if (const auto* args = std::get_if<ShrinkArgs>(&context.entry.args)) FindNodesToFree(context, *args);
    }
    const auto waiting = std::make_shared<std::vector<std::string>>(saved_.waiting_pods);
    const auto is_waiting = [&](const std::string& key) {
      const std::optional<PodId> pod = cluster_.FindPod(key);
      return pod && cluster_.IsPending(*pod);
    };
    const bool room_is_needed = waiting->empty() || std::ranges::any_of(*waiting, is_waiting);
    for (Move& move : standing_) {
      if (move.strategy == ShrinkArgs::kName && !Contains(*closed_, move.from)) {
        const std::string* why = FindOrNull(resumed_.held, move.from);
        Skip(move, why ? "its node cannot be freed: " + *why : "its node was struck from the plan");
      } else if (move.strategy == MakeRoomArgs::kName && !room_is_needed) {
        Skip(move, "the pods that it makes room for no longer wait");
      } else {
        if (move.strategy == MakeRoomArgs::kName && !Contains(*closed_, move.from)) closed_->push_back(move.from);
        move.conditions.closed_nodes = closed_;
        move.conditions.waiting_pods = waiting;
        resumed_.plan.moves.push_back(std::move(move));
      }
    }
    if (saved_.Cordons()) resumed_.plan.cordons = *closed_;
    resumed_.earlier = EarlierMoves(saved_, std::move(gone_), now);
    return std::move(resumed_);
  }

 private:
  void Skip(const Move& move, std::string reason) {
    resumed_.skipped.push_back({.move = move, .outcome = MoveResult::Outcome::kSkipped, .reason = std::move(reason)});
  }

  SharedNames& Leaving(size_t strategy, const std::string& node) {
    SharedNames& pods = leaving_[{strategy, node}];
    if (!pods) pods = std::make_shared<std::vector<std::string>>();
    return pods;
  }

  Result<> Take(Move move) {
    const size_t position = move.conditions.strategy;
    if (position >= pass_.strategies().size() || pass_.strategies()[position].entry.name != move.strategy)
      return Fail("the plan is damaged: its policy has no strategy {} for the move of {}", move.strategy, move.pod);
    move.profile = pass_.strategies()[position].profile.name;
    const std::optional<PodId> id = pass_.FindPod(move);
    if (!id || cluster_.pod(*id).meta.terminating) {
      Skip(move, "it has gone already");
      gone_.push_back(std::move(move));
    } else if (cluster_.pod(*id).node_name != move.from) {
      Skip(move, "it does not run on " + move.from);
    } else {
      move.workload = OwnerKeyOf(cluster_.pod(*id));
      Leaving(position, move.from)->push_back(move.pod);
      move.conditions.leaving_pods = Leaving(position, move.from);
      standing_.push_back(std::move(move));
    }
    return {};
  }

  void FindNodesToFree(const StrategyContext& context, const ShrinkArgs& args) {
    const RemovalRules rules(pass_, args);
    NodeMask freed = cluster_.nodes().None();
    for (const auto& [name, uid] : saved_.freed) {
      const std::optional<NodeId> node = cluster_.nodes().Find(name);
      if (!node) continue;
      std::optional<std::string> why;
      if (cluster_.nodes()[*node].meta.uid != uid) why = "another node has its name now";
      if (!why) why = rules.WhyHeld(*node);
      if (!why) why = rules.WhyTooMany(freed, *node);
      if (!why) why = WhyNotEmptiedBy(context, *node, *Leaving(context.position, name));
      if (why) {
        resumed_.held[name] = std::move(*why);
      } else {
        freed.Add(*node);
        closed_->push_back(name);
      }
    }
    // Such as the replacement of a pod that an earlier run evicted.
    for (auto& [name, why] : NodesThatPendingPodsNeed(saved_, pass_.scheduler(), freed)) {
      std::erase(*closed_, name);
      resumed_.held[name] = std::move(why);
    }
  }

  const SavedPlan& saved_;
  const Pass& pass_;
  const Cluster& cluster_;
  std::vector<Move> standing_;
  std::vector<Move> gone_;
  std::map<std::pair<size_t, std::string>, SharedNames> leaving_;  // By strategy and node.
  SharedNames closed_ = std::make_shared<std::vector<std::string>>();
  ResumedPlan resumed_;
};

}  // namespace

Result<ResumedPlan> ResumePlan(const SavedPlan& saved, Scheduler& scheduler, const Policy& policy, Time now) {
  if (!IsClusterOfPlan(saved, scheduler.cluster()))
    return Fail("the plan was made for another cluster; check --kubeconfig and --context, or plan again on this one");
  // What an earlier run has left behind must not count against the headroom.
  Trial trial(scheduler.cluster());
  LookAhead(saved, trial);
  const PlanOptions options{.now = now};
  Pass pass(scheduler, policy, options);
  STOWAGE_TRY(pass.Refresh());
  return Resumption(saved, pass).Run(now);
}

}  // namespace stowage
