#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/meta.h"

namespace stowage {

// A claim that waited for its pod, and how it is to be satisfied.
struct AssumedVolume {
  std::string claim_key;
  std::string volume_name;  // Empty where a volume is to be provisioned for the node.
};

// What a pod is given on its node besides room. It is held from Place to Unplace.
struct Allocation {
  struct CorePieces {
    int32_t core = 0;
    int64_t pieces = 0;
  };

  std::vector<AssumedVolume> volumes;
  std::vector<int32_t> gpus;  // Card indexes.
  std::vector<CorePieces> cpus;
  std::vector<Label> annotations;  // To be written on the pod with its bind.

  bool empty() const { return volumes.empty() && gpus.empty() && cpus.empty() && annotations.empty(); }
};

// Null for an empty grant, which is what most pods have.
using AllocationPtr = std::shared_ptr<const Allocation>;

}  // namespace stowage
