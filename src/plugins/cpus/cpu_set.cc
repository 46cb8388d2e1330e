#include "plugins/cpus/cpu_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::optional<std::vector<int32_t>> ParseCpuSet(std::string_view text) {
  std::vector<int32_t> cores;
  if (Trim(text).empty()) return cores;
  std::vector<std::pair<int64_t, int64_t>> ranges;
  for (const std::string_view range : Split(text, ",")) {
    const size_t dash = range.find('-');
    const std::optional<int64_t> first = ParseInteger(Trim(range.substr(0, dash)));
    const auto last = dash == std::string_view::npos ? first : ParseInteger(Trim(range.substr(dash + 1)));
    if (!first || !last || *first > *last || *last >= kMostCores) return std::nullopt;
    ranges.emplace_back(*first, *last);
  }
  std::ranges::sort(ranges);
  int64_t next = 0;
  for (const auto& [first, last] : ranges) {
    for (next = std::max(next, first); next <= last; ++next) cores.push_back(static_cast<int32_t>(next));
  }
  return cores;
}

std::string FormatCpuSet(std::span<const int32_t> cores) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < cores.size(); first = ++last) {
    while (last + 1 < cores.size() && cores[last + 1] == cores[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(cores[first]) : fmt::format("{}-{}", cores[first], cores[last]));
  }
  return Join(ranges, ",");
}

}  // namespace stowage
