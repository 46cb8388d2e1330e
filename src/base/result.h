#pragma once

#include <fmt/core.h>

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace stowage {

// Why an operation gave no answer. The message says where the fault is and how to mend it.
struct Error {
  enum class Kind { kBadInput, kUnreachable };

  std::string message;
  Kind kind = Kind::kBadInput;
};

template <class T = void>
using Result = tl::expected<T, Error>;

[[nodiscard]] inline tl::unexpected<Error> Fail(Error error) { return tl::unexpected(std::move(error)); }

template <class... Args>
[[nodiscard]] tl::unexpected<Error> Fail(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(Error{.message = fmt::format(format, std::forward<Args>(args)...)});
}

// For a server that gave no usable answer.
template <class... Args>
[[nodiscard]] tl::unexpected<Error> FailToReach(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(Error{.message = fmt::format(format, std::forward<Args>(args)...), .kind = Error::Kind::kUnreachable});
}

}  // namespace stowage

// Returns the error of a Result from the enclosing function.
#define STOWAGE_TRY(expression)                                                                             \
  do {                                                                                                      \
    if (auto&& stowage_tried = (expression); !stowage_tried) return ::stowage::Fail(stowage_tried.error()); \
  } while (false)

// Declares or assigns `target` from a Result, or returns its error from the enclosing function.
#define STOWAGE_ASSIGN(target, expression) \
  STOWAGE_ASSIGN_AS(STOWAGE_JOIN(stowage_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define STOWAGE_ASSIGN_AS(result, target, expression)  \
  auto result = (expression);                          \
  if (!result) return ::stowage::Fail(result.error()); \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define STOWAGE_JOIN(a, b) STOWAGE_JOIN_EXPANDED(a, b)
#define STOWAGE_JOIN_EXPANDED(a, b) a##b
