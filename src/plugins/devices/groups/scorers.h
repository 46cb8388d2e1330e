#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

// KubeDevice's scorers: whether requests fit one device resource, and how full they leave it.
namespace stowage {

// The numbers are the types that annotations choose them by.
enum class DeviceScorer {
  kLeftover = 1,  // An amount that is used up.
  kEnum = 2,      // A mask of traits, of which a request needs any one.
  kAlways,        // An amount that never refuses, and scores highest when exactly used up. No type chooses it.
};

struct DeviceUse {
  int64_t by_pod = 0;
  int64_t on_node = 0;  // Includes the pod's.
};

struct DeviceScore {
  bool found = false;
  double score = 0;  // Higher is fuller.
  int64_t by_container = 0;
  DeviceUse use;  // With the container's, found or not.
};

// An init container runs alone, so it adds only what it needs beyond the pod's use.
DeviceScore ScoreDevice(DeviceScorer scorer, int64_t allocatable, DeviceUse use, std::span<const int64_t> requests,
                        bool init = false);

// The scorer that an annotation's type stands for. Type 0 goes by the resource's name.
std::optional<DeviceScorer> ScorerFor(std::string_view resource, int64_t type);

}  // namespace stowage
