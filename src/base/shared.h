#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "base/prefetch.h"

namespace stowage {

// An immutable value with its hash, cheap to copy and to compare. T needs a function `HashOf(const T&)`.
// Replicas hold one Shared spec between them, which is what keeps a large cluster small in memory.
template <class T>
class Shared {
 public:
  Shared() : box_(Empty()) {}
  Shared(T value) {  // Implicit, as it stands for the value.
    const uint64_t hash = HashOf(value);
    box_ = std::make_shared<const Box>(Box{std::move(value), hash});
  }

  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }
  uint64_t hash() const { return box_->hash; }
  [[gnu::always_inline]] void Prefetch() const { stowage::Prefetch(box_.get()); }
  bool IsLastCopy() const { return box_.use_count() == 1; }

  friend bool operator==(const Shared& a, const Shared& b) {
    return a.box_ == b.box_ || (a.hash() == b.hash() && *a == *b);
  }

 private:
  struct Box {
    T value;
    uint64_t hash;
  };

  // Owns nothing, so copies of the empty value count no references.
  static std::shared_ptr<const Box> Empty() {
    static const Box* const empty = new Box{T{}, HashOf(T{})};
    return {std::shared_ptr<const Box>(), empty};
  }

  std::shared_ptr<const Box> box_;
};

}  // namespace stowage
