#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stowage {

struct JsonFault {
  size_t lines_before = 0;
  std::string problem;  // Never quotes the text, which may hold a credential.
};

// Where text stops being JSON, which simdjson does not tell. Nothing if the fault is not one of syntax.
std::optional<JsonFault> FindJsonFault(std::string_view text);

}  // namespace stowage
