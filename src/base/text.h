#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stowage {

template <class Range, class T>
bool Contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Range>
std::string Join(const Range& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separator);
std::string_view Trim(std::string_view text);

// A whole decimal number with an optional sign, and nothing else.
std::optional<int64_t> ParseInteger(std::string_view text);

// "1 node", "2 nodes".
std::string Counted(size_t count, std::string_view noun);

// Edits that turn one name into the other, ignoring case. Swapping two neighbours is one edit.
size_t EditDistance(std::string_view a, std::string_view b);

// The valid name that `name` is surely a slip for, or empty. It is at most three edits away, and fewer for a short one.
std::string_view NearestName(std::string_view name, std::span<const std::string_view> valid);

// Ends a message about an unknown name with `; did you mean "NEAREST"?`, or with `otherwise` where no name is near.
std::string Suggest(std::string_view name, std::span<const std::string_view> valid, std::string_view otherwise = "");

// Replaces control characters, so that a name from a file cannot drive the terminal.
std::string Printable(std::string_view text);

}  // namespace stowage
