#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace stowage {

// The same value as block-style YAML. Text that YAML would take for a number, a boolean or null is quoted.
[[nodiscard]] Result<std::string> JsonToYaml(std::string_view json);

}  // namespace stowage
