#include "dra/admin_access.h"

#include <algorithm>

#include "model/workload.h"

namespace stowage::dra {

bool AsksForAdminAccess(const ResourceClaimSpec& spec) {
  return std::ranges::any_of(spec.requests, [](const DeviceRequest& request) {
    return std::ranges::any_of(request.choices, &DeviceChoice::admin_access);
  });
}

Result<> CheckAdminAccess(const ResourceClaimSpec& spec, const std::string& ns, const ObjectStore& objects) {
  const auto* listed = AsksForAdminAccess(spec) ? objects.Find<Namespace>(ns) : nullptr;
  if (!listed || listed->meta.labels.Value(kAdminAccessLabel) == "true") return {};
  return Fail("a claim with adminAccess cannot be made, as namespace {} lacks the label {}=true", ns,
              kAdminAccessLabel);
}

}  // namespace stowage::dra
