#include "model/resource_claim.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"

namespace stowage {
namespace {

bool Reports(const ResourceClaim& claim, const AllocatedDevice& device, std::string_view type) {
  return std::ranges::any_of(claim.conditions, [&](const ResourceClaim::DeviceCondition& each) {
    return each.type == type && each.share_id == device.share_id && each.device_id == device.Id();
  });
}

}  // namespace

bool DeviceChoice::IsAmong(const std::vector<std::string>& requests) const {
  const std::string_view request = std::string_view(name).substr(0, name.find('/'));
  return requests.empty() || Contains(requests, name) || Contains(requests, request);
}

const DeviceChoice* ResourceClaimSpec::FindChoice(std::string_view name) const {
  for (const DeviceRequest& request : requests) {
    const auto found = std::ranges::find(request.choices, name, &DeviceChoice::name);
    if (found != request.choices.end()) return &*found;
  }
  return nullptr;
}

int64_t ResourceClaimSpec::MostDevicesOf(std::string_view device_class) const {
  int64_t total = 0;
  for (const DeviceRequest& request : requests) {
    int64_t most = 0;
    for (const DeviceChoice& choice : request.choices) {
      if (choice.device_class == device_class)
        most = std::max(most, choice.all ? int64_t{kMostDevicesInClaim} : std::min<int64_t>(choice.count, INT32_MAX));
    }
    total += most;
  }
  return total;
}

bool ResourceClaimSpec::AsksForSameAs(const ResourceClaimSpec& other) const {
  const auto plain = [](std::vector<DeviceRequest> all) {
    for (DeviceRequest& request : all) {
      for (DeviceChoice& choice : request.choices) choice.tolerations_json.clear();
    }
    return all;
  };
  return constraints == other.constraints && plain(requests) == plain(other.requests);
}

const std::string* ResourceClaim::BindingFailure() const {
  if (!allocation || conditions.empty()) return nullptr;
  for (const AllocatedDevice& device : allocation->devices) {
    for (const std::string& type : device.binding_failure_conditions) {
      if (Reports(*this, device, type)) return &type;
    }
  }
  return nullptr;
}

bool ResourceClaim::MeetsBindingConditions() const {
  return allocation && std::ranges::all_of(allocation->devices, [&](const AllocatedDevice& device) {
           return std::ranges::all_of(device.binding_conditions,
                                      [&](const std::string& type) { return Reports(*this, device, type); });
         });
}

}  // namespace stowage
