#pragma once

#include "cli/inputs.h"
#include "deploy/pinning.h"
#include "deploy/replicas.h"

namespace stowage {

// The flags that `capacity` and `deploy` share, and what they stand for.
struct WorkloadInputs {
  struct Loaded {
    Engine* engine = nullptr;
    std::vector<Replicas> workloads;
    CoreSharing sharing;
  };

  Inputs common;
  std::vector<std::string> files;
  PinningOptions pinning;

  // The command's own flags go between --workload and the rest.
  std::vector<Flag> FlagsAround(std::vector<Flag> own, std::string workload_help, std::string_view named);
  [[nodiscard]] Result<Loaded> Load();
};

}  // namespace stowage
