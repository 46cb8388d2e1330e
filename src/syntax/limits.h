#pragma once

#include <cstddef>

// Bounds on input, far above real use. docs/input.md lists them.
namespace stowage::limits {

inline constexpr size_t kMiB = size_t{1} << 20U;

inline constexpr size_t kObjectBytes = 32 * kMiB;  // etcd stores at most 1.5 MiB for one object.
inline constexpr size_t kObjectValues = 1'000'000;
inline constexpr size_t kNesting = 256;
// Aliases may add this many values to a YAML stream, and kAliasRatio more for each value written out.
inline constexpr size_t kAliasValues = 1'000'000;
inline constexpr size_t kAliasRatio = 100;
// Gzip may yield this much, and kInflationRatio times its own size.
inline constexpr size_t kInflatedBytes = 64 * kMiB;
inline constexpr size_t kInflationRatio = 500;
inline constexpr size_t kResources = 1000;      // In one list, and over the containers of one pod.
inline constexpr size_t kReplicas = 1'000'000;  // Over all manifests.

}  // namespace stowage::limits
