#include "base/text.h"

#include <fmt/core.h>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <cctype>
#include <charconv>
#include <numeric>

namespace stowage {

std::vector<std::string_view> Split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (const absl::string_view part : absl::StrSplit(absl::string_view(text.data(), text.size()),
                                                     absl::string_view(separator.data(), separator.size()))) {
    parts.emplace_back(part.data(), part.size());
  }
  return parts;
}

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

size_t EditDistance(std::string_view a, std::string_view b) {
  constexpr size_t kLongestName = 256;  // The work is quadratic, and the names come from files.
  a = a.substr(0, kLongestName);
  b = b.substr(0, kLongestName);
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({old[j + 1] + 1, row[j] + 1, old[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
    }
  }
  return row.back();
}

std::string_view NearestName(std::string_view name, std::span<const std::string_view> valid) {
  constexpr size_t kMostEdits = 3;
  constexpr size_t kLettersPerEdit = 3;
  std::string_view nearest;
  size_t fewest = std::clamp<size_t>(name.size() / kLettersPerEdit, 1, kMostEdits) + 1;
  for (const std::string_view each : valid) {
    if (std::max(name.size(), each.size()) - std::min(name.size(), each.size()) >= fewest) continue;
    // With every letter changed, nothing is left of a name.
    if (const size_t edits = EditDistance(name, each); edits < fewest && edits < each.size()) {
      fewest = edits;
      nearest = each;
    }
  }
  return nearest;
}

std::string Suggest(std::string_view name, std::span<const std::string_view> valid, std::string_view otherwise) {
  const std::string_view nearest = NearestName(name, valid);
  return nearest.empty() ? std::string(otherwise) : fmt::format("; did you mean \"{}\"?", nearest);
}

std::string Printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte < 0x20 || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // The second block of controls, in UTF-8.
      safe += fmt::format("\\x{:02x}", next);
      ++i;
    } else {
      safe += text[i];
    }
  }
  return safe;
}

}  // namespace stowage
