#pragma once

#include <cstdint>

#include "gangs/gang.h"
#include "rehearsal/rehearsal.h"

// The control plane, played one part at a time. Each part looks at the state and takes its next steps, as the real one
// does, and is woken again by whatever those change.
namespace stowage {

// Runs the controllers, the scheduler and the kubelets until nothing changes any more.
void Settle(Rehearsal& rehearsal);

void SyncDeployment(Rehearsal& rehearsal, OwnerId id);
// Also stands in for any controller whose template is not known: that replaces each pod with a copy of it.
void SyncReplicaSet(Rehearsal& rehearsal, OwnerId id);
void SyncStatefulSet(Rehearsal& rehearsal, OwnerId id);
void SyncDaemonSet(Rehearsal& rehearsal, OwnerId id);
void SyncJob(Rehearsal& rehearsal, OwnerId id);

// Tries each queued pod once, with preemption, and starts those that can start. Returns whether any pod got further.
bool SchedulePods(Rehearsal& rehearsal);
// A member of a gang takes the rest of it along.
bool SchedulePod(Rehearsal& rehearsal, PodId id);
// Those that the scheduler would try.
std::vector<PodId> UnscheduledMembers(Rehearsal& rehearsal, const Gang& gang);

// The ReplicaSet that has a Deployment's template, if it has one yet.
std::optional<OwnerId> NewReplicaSetOf(const Rehearsal& rehearsal, OwnerId deployment);
// Whether a pod of a StatefulSet or a DaemonSet has its owner's template.
bool IsUpdated(const PodState& pod, const Owner& owner);
// The nodes on which a DaemonSet wants a pod.
const NodeMask& DaemonNodesOf(Rehearsal& rehearsal, OwnerId daemon_set);
// Lets a Job's pods succeed, and starts no more.
void CompleteJob(Rehearsal& rehearsal, OwnerId id);

// A new node like `model` joins, with its daemons.
NodeId AddNodeLike(Rehearsal& rehearsal, NodeId model);
// For a node that has just joined.
void StartDaemonsOn(Rehearsal& rehearsal, NodeId node);

}  // namespace stowage
