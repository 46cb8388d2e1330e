#include "schedule/fixes.h"

namespace stowage {

std::vector<Fix> FindFixes(Scheduler&, PodId, const Diagnosis&, std::span<const NodeId>) { return {}; }

}  // namespace stowage
