#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Linux's list of CPUs, as in "0-3,8".
namespace stowage {

inline constexpr int32_t kMostCores = 8192;  // The most that Linux can be built for.

// In rising order, each once. Nothing if the text is malformed, or names a core from kMostCores up.
std::optional<std::vector<int32_t>> ParseCpuSet(std::string_view text);
// `cores` are in rising order.
std::string FormatCpuSet(std::span<const int32_t> cores);

}  // namespace stowage
