#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "decode/schema.h"
#include "model/snapshot.h"

namespace stowage {

struct ScaledWorkload {
  std::string workload;  // "Deployment shop/web"
  int32_t from = 0;
  int32_t to = 0;
};

// Raises each workload to its HorizontalPodAutoscaler's maximum, and adds the pending pods that it then lacks.
[[nodiscard]] Result<std::vector<ScaledWorkload>> ScaleToMaxima(const Schema& schema, Snapshot& snapshot,
                                                                std::vector<std::string>& warnings);

}  // namespace stowage
