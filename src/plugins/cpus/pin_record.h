#pragma once

#include <string_view>
#include <vector>

#include "cluster/allocation.h"
#include "model/meta.h"
#include "plugins/cpus/node_cores.h"

// A pod's cores as an allocation, and as annotations on the pod, which is the only place where they are stored.
namespace stowage {

struct CpuAllocation final : Allocation::Part {
  explicit CpuAllocation(PinnedCores pinned) : cores(std::move(pinned)) {}

  void WriteJson(const ObjectMeta& pod, JsonWriter& json) const override;
  std::string Describe() const override;

  PinnedCores cores;
};

// Our own annotation, which is exact, and the one that Koordinator's node agent enforces.
std::vector<Label> RecordPin(const PinnedCores& pin, int64_t memory, const NodeCores& node);

}  // namespace stowage
