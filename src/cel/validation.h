#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cel/types.h"

namespace stowage::cel {

// The one variable of an expression: an object with these fields.
struct Variable {
  std::string_view name;
  std::vector<std::pair<std::string_view, Type>> fields;
};

struct Objection {
  std::string message;
  bool is_certain = true;  // Otherwise the API server may or may not take the expression.
};

// What the API server has against an expression that must give a bool, without running it. Evaluate needs no such
// check.
std::optional<Objection> Validate(std::string_view source, const Variable& variable);

}  // namespace stowage::cel
