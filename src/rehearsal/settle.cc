#include "rehearsal/controllers.h"

namespace stowage {
namespace {

void Sync(Rehearsal& rehearsal, OwnerId id) {
  const Owner& owner = rehearsal.owner(id);
  if (owner.kind == "Pod") return;
  if (owner.workload && owner.workload->meta.terminating) return;
  if (owner.kind == "Deployment") return owner.HasTemplate() ? SyncDeployment(rehearsal, id) : void();
  if (!owner.children.empty()) return;
  if (owner.kind == "Job" && owner.workload) return SyncJob(rehearsal, id);
  if (owner.kind == "StatefulSet" && owner.HasTemplate()) return SyncStatefulSet(rehearsal, id);
  if (owner.kind == "DaemonSet" && owner.HasTemplate()) return SyncDaemonSet(rehearsal, id);
  SyncReplicaSet(rehearsal, id);
}

}  // namespace

void Settle(Rehearsal& rehearsal) {
  do {
    while (const std::optional<OwnerId> id = rehearsal.TakeWoken()) Sync(rehearsal, *id);
  } while (SchedulePods(rehearsal));
}

}  // namespace stowage
