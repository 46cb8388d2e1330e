#pragma once

#include <span>

#include "plugins/cpus/core_count.h"

namespace stowage {

struct NumaZone {
  int32_t id = 0;
  std::optional<int64_t> free_memory;  // Absent where the node does not report it.
};

// When the kubelet refuses a pod that would straddle NUMA nodes.
enum class NumaPolicy { kNone, kEachContainer, kWholePod };

// The cores of one node and what is free on them. A replica stays within one NUMA node if any has room. Otherwise it
// straddles them, where the policy lets it.
struct NodeCores {
  CoreSharing sharing;
  std::vector<Core> cores;      // In order of id.
  std::vector<NumaZone> zones;  // In order of id. Empty unless there are several.
  NumaPolicy policy = NumaPolicy::kNone;

  // `memory` is one replica's, in bytes.
  bool Fits(const CoreRequest& request, int64_t memory) const;
  // How many times Choose and Take would succeed, up to `most`.
  int64_t Count(const CoreRequest& request, int64_t memory, int64_t most = INT64_MAX) const;
  std::optional<PinnedCores> Choose(const CoreRequest& request, int64_t memory) const;
  // The memory is charged to the pin's NUMA node, if it has just one.
  void Take(const PinnedCores& pin, int64_t memory);

  // As a static CPU manager gives whole cores: each amount from the first NUMA node with room. False if one has none.
  bool TakeAligned(std::span<const int64_t> amounts);

  // All the cores as one, whatever their NUMA nodes.
  CorePool Pool() const;
  int32_t ZoneOf(int32_t core) const;
  int64_t FreePieces(std::optional<int32_t> zone = std::nullopt) const;
  // The cores that could give a whole.
  int64_t RoomyCores(std::optional<int32_t> zone = std::nullopt) const;
  // Takes a whole from each of the first `count` such cores of a NUMA node.
  void TakeWholes(int32_t zone, int64_t count);
  bool MayStraddle() const { return zones.empty() || policy == NumaPolicy::kNone; }
};

}  // namespace stowage
