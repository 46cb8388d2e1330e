#include "report/parts.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::vector<std::string> SortedKeys(const Cluster& cluster, std::span<const PodId> pods) {
  std::vector<std::string> keys;
  keys.reserve(pods.size());
  for (const PodId pod : pods) keys.push_back(cluster.pod(pod).meta.Key());
  std::ranges::sort(keys);
  return keys;
}

std::string JoinSome(const std::vector<std::string>& names, size_t shown) {
  if (names.size() <= shown + 1) return Join(names, ", ");
  return fmt::format("{} and {} more", Join(std::span(names).first(shown), ", "), names.size() - shown);
}

void PrintWrapped(std::string_view text, size_t width, Output& out, std::string_view indent, Tone tone) {
  std::string line;
  for (const std::string_view word : Split(text, " ")) {
    if (!line.empty() && indent.size() + line.size() + word.size() >= width)
      out.Line(std::string(indent) + std::exchange(line, {}), tone);
    line += fmt::format("{}{}", line.empty() ? "" : " ", word);
  }
  out.Line(std::string(indent) + line, tone);
}

void WriteAllocation(const ObjectMeta& pod, const Allocation* allocation, JsonWriter& json) {
  if (!allocation) return;
  for (const auto& part : allocation->parts()) part->WriteJson(pod, json);
}

std::string DescribeAllocation(const Allocation* allocation) {
  if (!allocation) return "";
  std::vector<std::string> parts;
  for (const auto& part : allocation->parts()) {
    if (std::string text = part->Describe(); !text.empty()) parts.push_back(std::move(text));
  }
  return Join(parts, "; ");
}

}  // namespace stowage
