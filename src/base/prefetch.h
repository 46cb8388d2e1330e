#pragma once

#include <cstddef>

namespace stowage {

// Starts to bring an object into the CPU's cache. It is forced inline, as its callers must be if they do nothing else,
// since GCC drops the call to a function that only prefetches.
template <class T>
[[gnu::always_inline]] inline void Prefetch(const T* object) {
  constexpr size_t kCacheLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(object);
#pragma GCC unroll 16
  for (size_t offset = 0; offset < sizeof(T); offset += kCacheLine) __builtin_prefetch(bytes + offset);
  if constexpr (sizeof(T) > alignof(T)) __builtin_prefetch(bytes + sizeof(T) - 1);
}

}  // namespace stowage
