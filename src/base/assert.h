#pragma once

namespace stowage {

[[noreturn]] void FailAssertion(const char* condition, const char* file, int line);

// Checks an invariant of the engine in every build but the optimized one. Bad input must never reach it.
#ifdef NDEBUG
#define STOWAGE_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#else
#define STOWAGE_ASSERT(condition) ((condition) ? void() : ::stowage::FailAssertion(#condition, __FILE__, __LINE__))
#endif

}  // namespace stowage
