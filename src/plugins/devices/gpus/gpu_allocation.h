#pragma once

#include <string>
#include <vector>

#include "cluster/allocation.h"

namespace stowage {

// The GPUs that a pod is given, by index.
struct GpuAllocation final : Allocation::Part {
  explicit GpuAllocation(std::vector<int32_t> indexes) : gpus(std::move(indexes)) {}

  void WriteJson(const ObjectMeta& pod, JsonWriter& json) const override;
  std::string Describe() const override;

  std::vector<int32_t> gpus;
};

}  // namespace stowage
