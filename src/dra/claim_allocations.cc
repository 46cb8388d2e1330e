#include "dra/claim_allocations.h"

#include <map>

#include "base/text.h"
#include "syntax/json_writer.h"

namespace stowage::dra {

void WriteResultMembers(const AllocatedDevice& result, JsonWriter& json) {
  json.Member("request", result.request).Member("driver", result.driver);
  json.Member("pool", result.pool).Member("device", result.device);
  if (result.admin_access) json.Member("adminAccess", true);
  if (result.consumed_capacity.empty()) return;
  json.BeginObject("consumedCapacity");
  for (const auto& [name, amount] : result.consumed_capacity) json.Member(name, amount.ToString());
  json.EndObject();
}

void ClaimAllocations::WriteJson(const ObjectMeta& pod, JsonWriter& json) const {
  WriteByName(pod, json.Key("claims"));
}

void ClaimAllocations::WriteByName(const ObjectMeta& pod, JsonWriter& json) const {
  json.BeginObject();
  for (const PodClaim& claim : claims) {
    json.BeginArray(claim.KeyFor(pod.ns, pod.name));
    for (const AllocatedDevice& each : claim.allocation->devices) {
      WriteResultMembers(each, json.BeginObject());
      json.EndObject();
    }
    json.EndArray();
  }
  json.EndObject();
}

std::string ClaimAllocations::Describe() const {
  constexpr size_t kMostNamed = 4;
  std::map<std::string_view, std::vector<std::string_view>> by_driver;
  for (const PodClaim& claim : claims) {
    for (const AllocatedDevice& each : claim.allocation->devices) by_driver[each.driver].emplace_back(each.device);
  }
  std::vector<std::string> parts;
  parts.reserve(by_driver.size());
  for (const auto& [driver, names] : by_driver) {
    parts.push_back(names.size() <= kMostNamed ? fmt::format("{} {}", driver, Join(names, ","))
                                               : fmt::format("{} {} and {} more", driver, names[0], names.size() - 1));
  }
  return Join(parts, "; ");
}

}  // namespace stowage::dra
