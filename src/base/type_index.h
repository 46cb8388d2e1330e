#pragma once

#include <atomic>
#include <cstddef>

namespace stowage {

// Numbers the types of one family from 0, in the order in which they are first asked about, so that a table can have a
// slot for a type that it has never heard of.
template <class Family>
class TypeIndex {
 public:
  template <class T>
  static size_t Of() {
    static const size_t index = next_++;
    return index;
  }

 private:
  static inline std::atomic<size_t> next_ = 0;
};

}  // namespace stowage
