#pragma once

#include <cstdint>

namespace stowage {

// A map's key for a value that is kept elsewhere, so that neither a lookup nor an entry copies it. T needs a function
// `HashOf(const T&)`.
template <class T>
class ValueKey {
 public:
  explicit ValueKey(const T& value) : value_(&value), hash_(HashOf(value)) {}

  // The same key, for an equal value that lasts as long as its entry.
  [[nodiscard]] ValueKey For(const T& equal) const {
    ValueKey key = *this;
    key.value_ = &equal;
    return key;
  }

  uint64_t hash() const { return hash_; }
  bool operator==(const ValueKey& other) const { return hash_ == other.hash_ && *value_ == *other.value_; }

 private:
  const T* value_;
  uint64_t hash_;
};

}  // namespace stowage
