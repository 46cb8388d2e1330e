#include "syntax/json_fault.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/src.hpp>

#include "base/text.h"
#include "syntax/limits.h"

namespace stowage {

std::optional<JsonFault> FindJsonFault(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = limits::kNesting;
  boost::json::stream_parser parser({}, options);
  boost::system::error_code error;
  const size_t offset = parser.write(text.data(), text.size(), error);
  if (!error) return std::nullopt;
  const std::string_view before = text.substr(0, offset);
  const std::string_view found = text.substr(offset);
  const bool trailing_comma = Trim(before).ends_with(',') && (found.starts_with('}') || found.starts_with(']'));
  return JsonFault{static_cast<size_t>(std::ranges::count(before, '\n')),
                   trailing_comma ? fmt::format("remove the comma before {}", found[0]) : error.message()};
}

}  // namespace stowage
