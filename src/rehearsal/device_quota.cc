#include "rehearsal/device_quota.h"

#include "dra/extended_resources.h"

namespace stowage {

Quotas::DeviceNames DeviceQuotaNamesOf(const Cluster& cluster) {
  Quotas::DeviceNames names;
  if (!cluster.features().dra_extended_resource || !cluster.features().dra_quota_counts_extended_resources)
    return names;
  for (const auto& [name, each] : cluster.objects().All<dra::DeviceClass>()) {
    names[std::string(dra::kImplicitResourcePrefix) + name] = name;
    if (cluster.index<dra::ExtendedResources>().ClassOf(each.extended_resource) == &each)
      names[each.extended_resource] = name;
  }
  return names;
}

std::optional<Quotas::Charge> ChargeOfExtendedResources(const Quotas& quotas, const Cluster& cluster, PodId pod,
                                                        NodeId node) {
  if (quotas.empty()) return std::nullopt;
  const PodClass& asker = cluster.ClassOf(pod);
  const std::vector<dra::BackedResource> backed = cluster.index<dra::ExtendedResources>().RequestedOn(asker, node);
  if (backed.empty()) return std::nullopt;
  return quotas.ChargeOf(dra::ExtendedResourceClaim(*asker.spec, backed, cluster.features()).spec,
                         PodRequests(*asker.spec));
}

}  // namespace stowage
