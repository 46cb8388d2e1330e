#include "model/version.h"

#include <array>
#include <vector>

#include "base/text.h"

namespace stowage {

std::optional<KubernetesVersion> KubernetesVersion::Parse(std::string_view text) {
  constexpr size_t kMostDigits = 6;
  text = Trim(text);
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::vector<std::string_view> parts = Split(text.substr(0, text.find_first_of("-+")), ".");
  std::array numbers = {0, 0, kNewestPatch};
  if (parts.size() < 2 || parts.size() > numbers.size()) return std::nullopt;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<int64_t> number = parts[i].size() <= kMostDigits ? ParseInteger(parts[i]) : std::nullopt;
    if (!number) return std::nullopt;
    numbers.at(i) = static_cast<int32_t>(*number);
  }
  return KubernetesVersion{numbers[0], numbers[1], numbers[2]};
}

std::optional<KubernetesVersion> KubernetesVersion::ParseReported(std::string_view text) {
  const std::optional<KubernetesVersion> version = Parse(text);
  return version && version->major > 0 ? version : std::nullopt;
}

std::string KubernetesVersion::ToString() const {
  return patch == kNewestPatch ? fmt::format("{}.{}", major, minor) : fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace stowage
