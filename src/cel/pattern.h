#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/result.h"

namespace re2 {
class RE2;
}

namespace stowage::cel {

// A regular expression in RE2's syntax. Matching takes time in proportion to the text and to size().
class Pattern {
 public:
  [[nodiscard]] static Result<Pattern> Compile(std::string_view text);

  size_t size() const;
  bool OccursIn(std::string_view text) const;
  // The leftmost match.
  std::optional<std::string_view> FindIn(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace stowage::cel
