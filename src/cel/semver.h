#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace stowage::cel {

// A version of semver.org 2.0, without its build metadata, which no comparison reads.
struct Semver {
  std::array<uint64_t, 3> numbers{};  // Major, minor and patch.
  std::string prerelease;

  // `lenient` forgives a leading "v", missing numbers and leading zeros.
  [[nodiscard]] static Result<Semver> Parse(std::string_view text, bool lenient = false);

  std::strong_ordering operator<=>(const Semver& other) const;
  bool operator==(const Semver&) const = default;
};

}  // namespace stowage::cel
