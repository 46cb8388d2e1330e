#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "cel/value.h"

namespace stowage::cel {

struct Token {
  enum class Kind { kName, kLiteral, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  std::string_view text;  // Within the source.
  Value literal;
};

inline constexpr std::string_view kNoBytesLiterals = "Stowage has no bytes literals";

// The last token is of Kind::kEnd. A minus sign that cannot be a subtraction is part of the number that follows it.
[[nodiscard]] Result<std::vector<Token>> Tokenize(std::string_view source);

// Begins the message with the line and column of `place`, which is within `source`.
Error ErrorAt(std::string_view source, std::string_view place, std::string_view problem);

}  // namespace stowage::cel
