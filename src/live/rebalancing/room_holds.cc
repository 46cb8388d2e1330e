#include "live/rebalancing/room_holds.h"

#include "gangs/dialect.h"

namespace stowage {
namespace {

// Nothing must count it as a replica, or as a member of a gang.
Pod StandInFor(const Pod& pod) {
  return WithoutGroup({.meta = {.ns = pod.meta.ns, .name = pod.meta.name}, .spec = pod.spec});
}

}  // namespace

RoomHolds::~RoomHolds() {
  for (Hold& hold : holds_) Release(hold);
}

void RoomHolds::Expect(const RoomOutcome& room) {
  for (const RoomOutcome::Admitted& each : room.admitted) holds_.push_back({each.pod, each.node});
}

std::optional<PodId> RoomHolds::FindWaiting(const Hold& hold) const {
  const std::optional<PodId> pod = cluster_.FindPod(hold.pod);
  return pod && cluster_.IsPending(*pod) && !cluster_.pod(*pod).meta.terminating ? pod : std::nullopt;
}

void RoomHolds::Release(Hold& hold) {
  if (const std::optional<PodId> stand_in = std::exchange(hold.stand_in, std::nullopt)) cluster_.RemovePod(*stand_in);
}

void RoomHolds::HoldAllBut(const NameSet& nodes) {
  for (Hold& hold : holds_) {
    const std::optional<PodId> pod = FindWaiting(hold);
    if (!pod || nodes.contains(hold.node)) {
      Release(hold);
    } else if (!hold.stand_in) {
      hold.stand_in = cluster_.AddUnlistedPod(StandInFor(cluster_.pod(*pod)));
      cluster_.Nominate(*hold.stand_in, cluster_.nodes().Find(hold.node));
    }
  }
}

void RoomHolds::HandOver() {
  for (Hold& hold : std::exchange(holds_, {})) {
    Release(hold);
    if (const std::optional<PodId> pod = FindWaiting(hold)) cluster_.Nominate(*pod, cluster_.nodes().Find(hold.node));
  }
}

}  // namespace stowage
