#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stowage {

// A Kubernetes quantity, exact to a billionth. One is at most 2^63 - 1 units, so sums cannot overflow.
class Quantity {
 public:
  constexpr Quantity() = default;
  static constexpr Quantity FromUnits(int64_t units) { return Quantity(__int128_t{units} * kNanosPerUnit); }
  static constexpr Quantity FromMillis(int64_t millis) { return Quantity(__int128_t{millis} * kNanosPerMilli); }
  static constexpr Quantity FromNanos(__int128_t nanos) { return Quantity(nanos); }
  // Reads "500m", "1.5Gi", "129e6" and the like.
  static std::optional<Quantity> Parse(std::string_view text);

  // Both round up, as Kubernetes does, and stop at the limits of int64_t.
  int64_t Units() const;
  int64_t Millis() const;
  // The API server stores a pod's and a node's resources in whole thousandths.
  Quantity RoundedUpToMillis() const;

  __int128_t nanos() const { return nanos_; }
  // Exactly, in a short spelling: "16Gi", "10G", "1500m".
  std::string ToString() const;

  Quantity& operator-=(Quantity other) { return *this += Quantity(-other.nanos_); }
  Quantity& operator+=(Quantity other) {
    nanos_ += other.nanos_;
    return *this;
  }
  auto operator<=>(const Quantity&) const = default;
  uint64_t hash() const { return static_cast<uint64_t>(nanos_) ^ static_cast<uint64_t>(nanos_ >> 64); }

 private:
  static constexpr int64_t kNanosPerMilli = 1'000'000;
  static constexpr int64_t kNanosPerUnit = 1'000'000'000;

  explicit constexpr Quantity(__int128_t nanos) : nanos_(nanos) {}

  __int128_t nanos_ = 0;
};

}  // namespace stowage
