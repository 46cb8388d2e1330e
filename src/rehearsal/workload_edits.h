#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cluster/node_table.h"
#include "rehearsal/owner.h"

// Changes that a workload's owner could make, and the words for each. Whether one helps is for a replay to show.
namespace stowage {

struct WorkloadEdit {
  std::string summary;
  std::function<void(Workload&)> apply;
};

// One kind of change, in steps from the mildest to the harshest.
struct EditScale {
  std::string kind;
  int64_t steps = 1;
  std::function<WorkloadEdit(int64_t step)> at;
};

// Whether a hard spread constraint takes lost and cordoned nodes for domains, and the edit that stops it.
bool CountsTaintedNodes(const PodSpec& spec);
WorkloadEdit HonorTaints();

// Those that are worth trying against this obstacle, the mildest first.
std::vector<EditScale> EditsFor(const Workload& workload, Obstacle::Kind obstacle, bool is_release,
                                const NodeTable& nodes);

}  // namespace stowage
