#include "cel/semver.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>
#include <vector>

#include "base/text.h"

namespace stowage::cel {
namespace {

bool IsNumeric(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](unsigned char c) { return std::isdigit(c); });
}

bool HasLeadingZero(std::string_view part) { return IsNumeric(part) && part.size() > 1 && part[0] == '0'; }

bool IsVersionIdentifier(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](unsigned char c) { return std::isalnum(c) || c == '-'; });
}

// Takes `mark` and what follows it off the text. Returns what followed, split at its dots.
std::vector<std::string_view> CutSuffix(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  return Split(std::exchange(text, text.substr(0, at)).substr(at + 1), ".");
}

std::strong_ordering CompareIdentifiers(std::string_view a, std::string_view b) {
  if (IsNumeric(a) != IsNumeric(b)) return IsNumeric(b) <=> IsNumeric(a);
  return IsNumeric(a) && a.size() != b.size() ? a.size() <=> b.size() : a <=> b;
}

}  // namespace

Result<Semver> Semver::Parse(std::string_view text, bool lenient) {
  if (lenient && text.starts_with('v')) text.remove_prefix(1);
  if (text.empty()) return Fail("Version string empty");
  const std::vector<std::string_view> build = CutSuffix(text, '+');
  const std::vector<std::string_view> prerelease = CutSuffix(text, '-');
  std::vector<std::string_view> parts = Split(text, ".");
  Semver version{.prerelease = Join(prerelease, ".")};
  if (lenient && build.empty() && prerelease.empty() && parts.size() < version.numbers.size())
    parts.resize(version.numbers.size(), "0");
  if (parts.size() != version.numbers.size()) return Fail("No Major.Minor.Patch elements found");
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::string_view part = parts[i];
    if (!IsNumeric(part) || (HasLeadingZero(part) && !lenient) ||
        std::from_chars(part.data(), part.data() + part.size(), version.numbers.at(i)).ec != std::errc())
      return Fail("invalid number in version");
  }
  if (!std::ranges::all_of(prerelease, IsVersionIdentifier) || std::ranges::any_of(prerelease, HasLeadingZero) ||
      !std::ranges::all_of(build, IsVersionIdentifier))
    return Fail("invalid prerelease or build in version");
  return version;
}

std::strong_ordering Semver::operator<=>(const Semver& other) const {
  if (numbers != other.numbers) return numbers <=> other.numbers;
  // A release comes after its prereleases.
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  const std::vector<std::string_view> ours = Split(prerelease, ".");
  const std::vector<std::string_view> theirs = Split(other.prerelease, ".");
  return std::lexicographical_compare_three_way(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                                                CompareIdentifiers);
}

}  // namespace stowage::cel
