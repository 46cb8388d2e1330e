#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "model/object_store.h"
#include "model/resource_claim.h"

namespace stowage::dra {

inline constexpr std::string_view kAdminAccessLabel = "resource.kubernetes.io/admin-access";

bool AsksForAdminAccess(const ResourceClaimSpec& spec);
// The API server checks this when a claim or a template is made. It passes where `objects` lack the Namespace.
[[nodiscard]] Result<> CheckAdminAccess(const ResourceClaimSpec& spec, const std::string& ns,
                                        const ObjectStore& objects);

}  // namespace stowage::dra
