#include "plugins/devices/groups/scorers.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "plugins/devices/groups/group_name.h"

namespace stowage {
namespace {

int64_t Saturated(__int128_t sum) { return static_cast<int64_t>(std::clamp<__int128_t>(sum, INT64_MIN, INT64_MAX)); }

DeviceScore ScoreLeftover(int64_t allocatable, DeviceUse use, std::span<const int64_t> requests, bool init) {
  __int128_t asked = 0;
  for (const int64_t request : requests) asked += request;
  const __int128_t by_pod = init ? std::max<__int128_t>(use.by_pod, asked) : use.by_pod + asked;
  const __int128_t on_node = use.on_node + by_pod - use.by_pod;
  return {.found = on_node <= allocatable,
          .score = allocatable == 0 ? 0 : static_cast<double>(Saturated(on_node)) / static_cast<double>(allocatable),
          .by_container = Saturated(asked),
          .use = {Saturated(by_pod), Saturated(on_node)}};
}

DeviceScore ScoreEnum(int64_t allocatable, DeviceUse use, std::span<const int64_t> requests) {
  const auto bits = [](int64_t mask) { return static_cast<double>(std::popcount(static_cast<uint64_t>(mask))); };
  int64_t asked = 0;
  for (const int64_t request : requests) asked |= request;
  const int64_t by_pod = allocatable & (use.by_pod | asked);
  return {.found = asked == 0 || (allocatable & asked) != 0,
          .score = allocatable == 0 ? 0 : bits(by_pod) / bits(allocatable),
          .by_container = asked,
          .use = {.by_pod = by_pod}};
}

bool NamesAnEnum(std::string_view resource) {
  constexpr std::string_view kEnum = "enum";
  return std::ranges::equal(resource.substr(resource.rfind('/') + 1, kEnum.size()), kEnum, {},
                            [](unsigned char letter) { return std::tolower(letter); });
}

}  // namespace

DeviceScore ScoreDevice(DeviceScorer scorer, int64_t allocatable, DeviceUse use, std::span<const int64_t> requests,
                        bool init) {
  if (scorer == DeviceScorer::kEnum) return ScoreEnum(allocatable, use, requests);
  DeviceScore result = ScoreLeftover(allocatable, use, requests, init);
  if (scorer == DeviceScorer::kAlways) {
    result.found = true;
    result.score = 1 - std::min(1.0, std::abs(1 - result.score));
  }
  return result;
}

std::optional<DeviceScorer> ScorerFor(std::string_view resource, int64_t type) {
  switch (type) {
    case 0:
      if (!resource.starts_with(kGroupPrefix)) return std::nullopt;
      return NamesAnEnum(resource) ? DeviceScorer::kEnum : DeviceScorer::kLeftover;
    case 1: return DeviceScorer::kLeftover;
    case 2: return DeviceScorer::kEnum;
    default: return std::nullopt;
  }
}

}  // namespace stowage
