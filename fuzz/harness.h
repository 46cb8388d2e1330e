#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

// Each target defines this. It must not crash, hang or leak on any text.
void Fuzz(std::string_view text);

inline void Require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each program has one source file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
