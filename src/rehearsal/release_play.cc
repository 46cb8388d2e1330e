#include "rehearsal/release_play.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "controllers/templates.h"
#include "rehearsal/apply.h"
#include "rehearsal/controllers.h"
#include "rehearsal/shortfall.h"

namespace stowage {
namespace {

// Whether each ordinal has a running pod, and an updated one from `held_back` on. Counts would not show that.
bool FillsEveryOrdinal(const Rehearsal& rehearsal, const Owner& owner, int32_t replicas, int32_t held_back) {
  return replicas == std::ranges::count_if(owner.pods, [&](PodId pod) {
           const PodState& state = rehearsal.state(pod);
           const std::optional<int64_t> ordinal = OrdinalOf(rehearsal.cluster().pod(pod).meta.name);
           if (!ordinal || state.stage != PodStage::kRunning) return false;
           const int64_t position = *ordinal - owner.workload->first_ordinal;
           return position >= 0 && position < replicas && (position < held_back || IsUpdated(state, owner));
         });
}

// A pod that stays on a node with a NoSchedule taint does not make up for one that another node lacks.
bool FillsEveryNode(const Rehearsal& rehearsal, const Owner& owner, const NodeMask& wanted, bool must_be_updated) {
  std::set<NodeId> filled;
  for (const PodId pod : owner.pods) {
    const PodState& state = rehearsal.state(pod);
    if (state.stage == PodStage::kRunning && wanted.Has(*state.node) && (!must_be_updated || IsUpdated(state, owner)))
      filled.insert(*state.node);
  }
  return filled.size() == wanted.Count();
}

RolloutProgress ProgressOf(Rehearsal& rehearsal, OwnerId id, const Workload& manifest) {
  const Owner& owner = rehearsal.owner(id);
  if (owner.refusal)
    return {owner.kind == "DaemonSet" ? owner.totals.active : MergeWithStored(manifest, owner.stored).replicas};
  const Workload& workload = *owner.workload;
  const int32_t running = owner.totals.running;
  RolloutProgress progress{ReplicasOf(owner), running};
  if (owner.kind == "Job" || owner.kind == "Pod") {
    const auto succeeded = [&](PodId pod) { return rehearsal.cluster().pod(pod).status.phase == Phase::kSucceeded; };
    const bool is_done = workload.job.is_complete || workload.job.completions == 0 ||
                         (owner.kind == "Pod" && std::ranges::any_of(owner.pods, succeeded));
    progress.completes = is_done || (running > 0 && !workload.job.has_failed);
    return progress;
  }
  if (owner.kind == "Deployment") {
    const std::optional<OwnerId> fresh = NewReplicaSetOf(rehearsal, id);
    progress.updated = fresh ? rehearsal.owner(*fresh).totals.running : 0;
  } else if (owner.kind == "StatefulSet" || owner.kind == "DaemonSet") {
    progress.updated = static_cast<int32_t>(std::ranges::count_if(owner.pods, [&](PodId pod) {
      return rehearsal.state(pod).stage == PodStage::kRunning && IsUpdated(rehearsal.state(pod), owner);
    }));
  }
  const bool on_delete = workload.strategy.type == UpdateStrategy::Type::kOnDelete;
  if (owner.kind == "DaemonSet") {
    const NodeMask& wanted = DaemonNodesOf(rehearsal, id);
    progress.replicas = static_cast<int32_t>(wanted.Count());
    progress.completes = FillsEveryNode(rehearsal, owner, wanted, !on_delete);
  } else if (owner.kind == "StatefulSet") {
    const int32_t held_back = on_delete ? progress.replicas : workload.strategy.partition;
    progress.completes =
        running == progress.replicas && FillsEveryOrdinal(rehearsal, owner, progress.replicas, held_back);
  } else {
    progress.completes = running == progress.replicas && progress.updated >= progress.replicas;
  }
  return progress;
}

}  // namespace

void ReleasePlay::Run(const Visit& visit, const Standstill& at_standstill) {
  using Turn = Release::Turn;
  for (const Turn turn : {Turn::kBefore, Turn::kWithTheRest, Turn::kAfter}) {
    const auto notify = [&] {
      if (at_standstill) at_standstill(turn);
    };
    const std::vector<size_t> items = ItemsOf(turn);
    ApplyObjectsOf(turn);
    if (turn == Turn::kBefore) {
      for (const NodeId model : amendment_.new_nodes) AddNodeLike(rehearsal_, model);
    }
    // Without hooks, nothing happens before the release's own objects are there.
    if (turn == Turn::kBefore && items.empty()) continue;
    Settle(rehearsal_);
    if (turn == Turn::kWithTheRest) {
      Play(items, visit, notify);
    } else {
      for (const size_t item : items) Play({item}, visit, notify);
    }
  }
}

void ReleasePlay::ApplyObjectsOf(Release::Turn turn) {
  std::vector<Release::Other> objects;
  std::ranges::copy_if(release_.objects, std::back_inserter(objects),
                       [&](const Release::Other& each) { return each.turn == turn; });
  // A fix holds throughout, whatever the release sets.
  if (turn == Release::Turn::kBefore || !objects.empty()) {
    for (const Object& policy : amendment_.policies) objects.push_back({.object = policy});
  }
  std::ranges::move(ApplyObjects(rehearsal_, objects), std::back_inserter(refused_));
}

std::vector<size_t> ReleasePlay::ItemsOf(Release::Turn turn) const {
  std::vector<size_t> items;
  for (size_t i = 0; i < release_.workloads.size(); ++i) {
    if (release_.workloads[i].is_modelled && release_.workloads[i].turn == turn) items.push_back(i);
  }
  if (is_reversed_) std::ranges::reverse(items);
  return items;
}

void ReleasePlay::Play(const std::vector<size_t>& items, const Visit& visit,
                       const std::function<void()>& at_standstill) {
  std::vector<std::pair<size_t, OwnerId>> applied;
  for (const size_t item : items) {
    Release::Item amended = release_.workloads[item];
    if (item == amended_item_ && amendment_.edit) amendment_.edit(amended.workload);
    applied.emplace_back(item, ApplyWorkload(rehearsal_, amended));
  }
  Settle(rehearsal_);
  const auto progress_of = [&](size_t item, OwnerId id) {
    return ProgressOf(rehearsal_, id, release_.workloads[item].workload);
  };
  for (const auto& [item, id] : applied) visit(item, rehearsal_, id, progress_of(item, id));
  at_standstill();

  // A Job that runs ends in time, and its room may let another start.
  std::erase_if(applied, [&](const auto& each) {
    return rehearsal_.owner(each.second).kind != "Job" &&
           release_.workloads[each.first].turn == Release::Turn::kWithTheRest;
  });
  for (bool is_first = true, ended = true; ended; is_first = false) {
    ended = 0 < std::erase_if(applied, [&](const auto& each) {
              const RolloutProgress progress = progress_of(each.first, each.second);
              if (!progress.completes) return false;
              if (!is_first) visit(each.first, rehearsal_, each.second, {progress.replicas, 0, true});
              CompleteJob(rehearsal_, each.second);
              return true;
            });
    Settle(rehearsal_);
    if (ended) at_standstill();
  }
}

}  // namespace stowage
