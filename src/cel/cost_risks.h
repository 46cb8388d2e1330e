#pragma once

#include <optional>
#include <string>

#include "cel/expression.h"

namespace stowage::cel {

// The API server refuses an expression whose worst cost it estimates too high. This makes no estimate. It names a part
// that may take one past the limit, if there is any.
std::optional<std::string> FindCostRisk(const Expression& expression);

}  // namespace stowage::cel
