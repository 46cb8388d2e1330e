#include "rehearsal/drill_player.h"

#include "base/text.h"
#include "rehearsal/controllers.h"

namespace stowage {
namespace {

void EditFamily(Rehearsal& rehearsal, OwnerId workload, const Amendment& amendment) {
  for (const OwnerId member : rehearsal.FamilyOf(workload)) {
    Owner& owner = rehearsal.Edit(member);
    if (!owner.HasTemplate()) continue;
    Workload edited = *owner.workload;
    amendment.edit(edited);
    owner.workload = rehearsal.Keep(std::move(edited));
  }
}

}  // namespace

DrainOutcome DrillPlayer::Play(Rehearsal& rehearsal, const Drill& drill, const Amendment& amendment,
                               const std::vector<OwnerId>& edited) const {
  for (const OwnerId workload : edited) {
    if (amendment.edit) EditFamily(rehearsal, workload, amendment);
  }
  for (const Object& policy : amendment.policies) rehearsal.SetPolicy(policy);
  for (const NodeId model : amendment.new_nodes) AddNodeLike(rehearsal, model);
  Settle(rehearsal);
  if (drill.kind == Drill::Kind::kDrain) return DrainNodes(rehearsal, drill.nodes, drill.surge, amendment.force);
  node_controller_.Lose(rehearsal, drill.nodes, amendment.out_of_service);
  return {};
}

int32_t RunningAfter(const Drill& drill, const Rehearsal& rehearsal, OwnerId workload) {
  int32_t running = rehearsal.owner(workload).totals.running;
  if (drill.kind != Drill::Kind::kDrain) return running;
  for (const OwnerId member : rehearsal.FamilyOf(workload)) {
    for (const PodId pod : rehearsal.owner(member).pods) {
      const PodState& state = rehearsal.state(pod);
      if (state.serial == 0 || state.stage != PodStage::kRunning) continue;
      if (rehearsal.cluster().nodes()[*state.node].cordoned && Contains(drill.nodes, *state.node)) --running;
    }
  }
  return running;
}

}  // namespace stowage
