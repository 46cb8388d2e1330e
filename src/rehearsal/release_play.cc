#include "rehearsal/release_play.h"

#include <algorithm>

#include "rehearsal/apply.h"
#include "rehearsal/controllers.h"
#include "rehearsal/shortfall.h"

namespace stowage {
namespace {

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
  if (owner.kind == "DaemonSet") progress.replicas = static_cast<int32_t>(DaemonNodesOf(rehearsal, id).Count());
  const bool on_delete = workload.strategy.type == UpdateStrategy::Type::kOnDelete;
  const int32_t held_back = on_delete ? progress.replicas : workload.strategy.partition;
  const bool all_run = owner.kind == "DaemonSet" ? running >= progress.replicas : running == progress.replicas;
  progress.completes = all_run && progress.updated >= progress.replicas - held_back;
  return progress;
}

}  // namespace

void ReleasePlay::Run(const Visit& visit, const std::function<void()>& after_rollouts) {
  std::vector<Object> objects = release_.objects;
  objects.insert(objects.end(), amendment_.policies.begin(), amendment_.policies.end());
  ApplyObjects(rehearsal_, objects);
  for (const NodeId model : amendment_.new_nodes) AddNodeLike(rehearsal_, model);
  Settle(rehearsal_);
  for (const size_t item : ItemsOf(Release::Turn::kBefore)) Play({item}, visit, {});
  Play(ItemsOf(Release::Turn::kWithTheRest), visit, after_rollouts);
  for (const size_t item : ItemsOf(Release::Turn::kAfter)) Play({item}, visit, {});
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
                       const std::function<void()>& after_rollouts) {
  std::vector<std::pair<size_t, OwnerId>> applied;
  for (const size_t item : items) {
    Workload workload = release_.workloads[item].workload;
    if (item == amended_item_ && amendment_.edit) amendment_.edit(workload);
    const bool is_new = release_.workloads[item].turn != Release::Turn::kWithTheRest;
    applied.emplace_back(item, ApplyWorkload(rehearsal_, workload, is_new));
  }
  Settle(rehearsal_);
  const auto progress_of = [&](size_t item, OwnerId id) {
    return ProgressOf(rehearsal_, id, release_.workloads[item].workload);
  };
  for (const auto& [item, id] : applied) visit(item, rehearsal_, id, progress_of(item, id));
  if (after_rollouts) after_rollouts();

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
  }
}

}  // namespace stowage
