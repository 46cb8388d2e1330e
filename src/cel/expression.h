#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cel/functions.h"

namespace stowage::cel {

// A parsed expression, with its names and functions resolved.
struct Expression {
  enum class Kind {
    kLiteral,
    kVariable,
    kList,
    kMap,  // Keys and values alternate.
    kCall,
    kAnd,  // Both take any number of operands.
    kOr,
    kConditional,
    kIndex,          // a[b] and a.b
    kOptionalIndex,  // a[?b] and a.?b
    kHas,
    kOrValue,
    kBind,  // The value, and then the body.
    // The macros' operands are the range, and then their expressions.
    kAll,
    kExists,
    kExistsOne,
    kFilter,
    kTransform,  // map(), with or without a condition.
  };

  Kind kind = Kind::kLiteral;
  std::vector<Expression> operands;
  Value literal;
  size_t slot = 0;  // Of the variable that it reads or binds: the number of those declared around that one.
  const Function* function = nullptr;
  std::optional<Pattern> pattern;  // Of a call whose pattern is a literal.
  size_t depth = 1;
  bool names_field = false;  // Of an index: it was written a.b, and not a[b].
};

// Kubernetes' limits.
inline constexpr size_t kMostSourceBytes = size_t{10} * 1024;
inline constexpr size_t kMostDepth = 250;

// `variable` gets slot 0.
[[nodiscard]] Result<Expression> Parse(std::string_view source, std::string_view variable);

Value Evaluate(const Expression& expression, Value variable, Budget& budget);

}  // namespace stowage::cel
