#include "plugins/devices/groups/group_name.h"

#include "base/text.h"

namespace stowage {

bool IsGroupResource(std::string_view name) {
  return name.starts_with(kGroupPrefix) && name.substr(kGroupPrefix.size()).starts_with('/');
}

std::optional<GroupName> GroupName::Parse(std::string_view name) {
  if (!IsGroupResource(name)) return std::nullopt;
  const std::vector<std::string_view> parts = Split(name.substr(kGroupPrefix.size() + 1), "/");
  if (parts.size() % 2 == 0 || parts.size() / 2 > kMostSteps || Contains(parts, "")) return std::nullopt;
  GroupName parsed{.leaf = std::string(parts.back())};
  for (size_t i = 0; i + 1 < parts.size(); i += 2) {
    parsed.steps.push_back({std::string(parts[i]), std::string(parts[i + 1])});
  }
  return parsed;
}

std::string GroupName::ToString() const {
  std::string name(kGroupPrefix);
  for (const Step& step : steps) name.append("/").append(step.kind).append("/").append(step.id);
  return name.append("/").append(leaf);
}

}  // namespace stowage
