#pragma once

#include <cstddef>

namespace stowage::search {

// An amount of each resource, in two vector registers. They are whole numbers small enough for a float to add exactly.
class Amounts {
 public:
  static constexpr size_t kResources = 8;
  static constexpr float kLargest = 1 << 21;  // For what one node has. It leaves room for a node that overflows.

  float operator[](size_t resource) const { return resource < kHalf ? low_[resource] : high_[resource - kHalf]; }
  void Set(size_t resource, float amount) {
    if (resource < kHalf) {
      low_[resource] = amount;
    } else {
      high_[resource - kHalf] = amount;
    }
  }

  Amounts() = default;
  friend Amounts operator+(const Amounts& a, const Amounts& b) { return {a.low_ + b.low_, a.high_ + b.high_}; }
  friend Amounts operator-(const Amounts& a, const Amounts& b) { return {a.low_ - b.low_, a.high_ - b.high_}; }
  friend Amounts operator*(const Amounts& a, const Amounts& b) { return {a.low_ * b.low_, a.high_ * b.high_}; }
  friend Amounts operator*(const Amounts& a, float factor) { return {a.low_ * factor, a.high_ * factor}; }
  Amounts& operator+=(const Amounts& other) { return *this = *this + other; }
  Amounts& operator-=(const Amounts& other) { return *this = *this - other; }

  float Sum() const {
    const Half sum = low_ + high_;
    const Half pairs = sum + __builtin_shufflevector(sum, sum, 2, 3, 0, 1);
    return pairs[0] + pairs[1];
  }
  float Dot(const Amounts& other) const { return (*this * other).Sum(); }
  // How far each amount is below zero.
  Amounts Shortage() const { return Amounts() - Amounts(low_ < 0 ? low_ : Half{}, high_ < 0 ? high_ : Half{}); }
  bool IsShort() const { return Shortage().Sum() > 0; }

 private:
  static constexpr size_t kHalf = kResources / 2;
  using Half = float __attribute__((vector_size(kHalf * sizeof(float))));

  Amounts(Half low, Half high) : low_(low), high_(high) {}

  Half low_{};
  Half high_{};
};

}  // namespace stowage::search
