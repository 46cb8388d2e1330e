#pragma once

#include <string_view>

namespace stowage {

// On a pod: "true" asks for cores of its own.
inline constexpr std::string_view kPinCpusAnnotation = "stowage/pin-cpus";
// On a node: the pieces that each core offers.
inline constexpr std::string_view kCpuPiecesAnnotation = "stowage/cpu-pieces";
// A pod's cores, exactly: {"shareBase": 100, "cores": {"4": 100, "5": 30}}
inline constexpr std::string_view kCpusAnnotation = "stowage/cpus";
// The same as Koordinator's node agent reads it.
inline constexpr std::string_view kResourceStatusAnnotation = "scheduling.koordinator.sh/resource-status";

}  // namespace stowage
