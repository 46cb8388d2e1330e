#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plugins/cpus/annotations.h"

// A *core* is a logical CPU as Linux numbers it. It is counted in *pieces*, so that all arithmetic is exact.
namespace stowage {

struct CoreSharing {
  static constexpr int64_t kMostBase = 1'000'000;
  static constexpr int64_t kUnlimited = -1;

  int64_t base = 100;               // The pieces of one core.
  int64_t max_shared = kUnlimited;  // How many of a node's cores may be shared.
};

// What one replica takes: `base` pieces on each of `whole` cores, and `part` pieces on one more.
struct CoreRequest {
  int64_t base = 100;
  int64_t whole = 0;
  int64_t part = 0;

  // Nothing unless the amount is a positive, whole number of pieces.
  static std::optional<CoreRequest> Of(int64_t millicores, int64_t base) {
    const auto whole = millicores / 1000;
    const auto thousandths = millicores % 1000 * base;
    if (millicores <= 0 || thousandths % 1000 != 0) return std::nullopt;
    return CoreRequest{base, whole, thousandths / 1000};
  }
};

struct Core {
  int32_t id = 0;
  int32_t physical = 0;  // Sibling threads have the same.
  int32_t zone = 0;      // Its NUMA node.
  // It was offered in part, or holds a part. That outlasts its last free piece, or max share would bound nothing.
  bool shared = false;
  int64_t free = 0;  // More than the base where it is oversold.
};

struct CorePieces {
  int32_t core = 0;
  int64_t pieces = 0;
};

// In order of core.
using PinnedCores = std::vector<CorePieces>;

}  // namespace stowage
