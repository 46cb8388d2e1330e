#pragma once

#include <cstddef>
#include <string_view>

namespace stowage {

// Where a scan of JSON text stopped. It finds the edges of values and leaves their validation to the parser.
struct JsonStop {
  enum class Kind { kNeedsMore, kClosed, kAtItems };

  Kind kind = Kind::kNeedsMore;
  size_t offset = 0;  // Just past the closing bracket, or at the opening bracket of the items.
};

// Scans from inside `depth` open brackets until all are closed.
// With `stop_at_items`, stops early at an array that the outermost object holds under "items".
JsonStop ScanJson(std::string_view text, int depth, bool stop_at_items);

size_t CountLines(std::string_view text);

}  // namespace stowage
