#pragma once

#include "schedule/scheduler.h"
#include "search/problem.h"

namespace stowage {

// Gives the problem's shapes their host ports, their anti-affinity by host and their hard spread constraints.
// `classes` are those of the shapes. The cluster must hold only the pods that cannot move.
void AddCompactRules(const Scheduler& scheduler, const IdVector<search::ShapeId, const PodClass*>& classes,
                     search::Problem& problem);

}  // namespace stowage
