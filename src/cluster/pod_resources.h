#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "base/ids.h"

namespace stowage {

// What a pod asks of a node's resources, in the scheduler's units.
struct PodResources {
  struct Amount {
    ResourceId resource{};
    int64_t requested = 0;
    // Scoring gives a container that requests no CPU or no memory a default, so that such pods still spread.
    int64_t scored_when_placed = 0;
    int64_t scored_when_incoming = 0;

    bool operator==(const Amount&) const = default;
  };

  // One pod slot, CPU and memory, in the order of their ids; then the other resources that it requests.
  boost::container::small_vector<Amount, 3> amounts;
  uint64_t hash = 0;

  bool AreOnlyCpuAndMemory() const { return amounts.size() <= Index(ResourceId::kMemory) + 1; }
  // All zero for a resource that it does not request.
  Amount Of(ResourceId resource) const {
    for (const Amount& amount : amounts) {
      if (amount.resource == resource) return amount;
    }
    return {.resource = resource};
  }
  bool operator==(const PodResources&) const = default;
};

}  // namespace stowage
