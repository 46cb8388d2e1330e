#pragma once

#include "rehearsal/rehearsal.h"

namespace stowage {

// Why a workload lacks running pods, or has not finished its rollout, once the rehearsal has settled.
Obstacle FindObstacle(Rehearsal& rehearsal, OwnerId workload);

// A few words for it, which many workloads may share.
std::string CauseOf(const Obstacle& obstacle);

}  // namespace stowage
