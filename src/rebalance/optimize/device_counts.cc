#include "rebalance/optimize/device_counts.h"

#include <bit>

#include "dra/claim_ledger.h"
#include "dra/extended_resources.h"

namespace stowage {
namespace {

const ResourceClaimSpec* OwnClaimOf(const Cluster& cluster, const PodClass& pod, const PodResourceClaim& entry) {
  if (entry.source != PodResourceClaim::Source::kTemplate) return nullptr;
  if (const auto* claim = cluster.objects().Find<ResourceClaim>(ObjectKey(pod.ns, entry.claim_name)))
    return &*claim->spec;
  const auto* source = cluster.objects().Find<ResourceClaimTemplate>(ObjectKey(pod.ns, entry.template_name));
  return source ? &*source->spec : nullptr;
}

}  // namespace

bool IsBackedByDevices(const Cluster& cluster, ResourceId resource) {
  return cluster.index<dra::ExtendedResources>().ClassOf(cluster.resources()[resource].name()) != nullptr;
}

std::optional<int64_t> DevicesTakenBy(const Cluster& cluster, const PodClass& pod) {
  int64_t devices = 0;
  for (const PodResources::Amount& amount : pod.resources.amounts)
    devices += IsBackedByDevices(cluster, amount.resource) ? amount.requested : 0;
  for (const PodResourceClaim& entry : pod.spec->resource_claims) {
    if (!entry.IsNeededToSchedule()) continue;
    const ResourceClaimSpec* claim = OwnClaimOf(cluster, pod, entry);
    if (!claim) return std::nullopt;
    for (const DeviceRequest& request : claim->requests) {
      if (request.choices.size() != 1 || request.choices[0].all) return std::nullopt;
      if (!request.choices[0].admin_access) devices += request.choices[0].count;
    }
  }
  return devices;
}

IdVector<NodeId, std::optional<int64_t>> FreeDevices(const Cluster& cluster) {
  cluster.index<dra::ClaimLedger>().CatchUp();
  const dra::Inventory& inventory = cluster.index<dra::Inventory>();
  FlatMap<const dra::Segment*, int32_t> reached_by;
  for (const NodeId node : cluster.nodes().all()) {
    for (const dra::Segment* segment : inventory.On(node)) ++reached_by[segment];
  }
  IdVector<NodeId, std::optional<int64_t>> free(cluster.nodes().capacity());
  for (const NodeId node : cluster.nodes().all()) {
    bool is_countable = true;
    int64_t devices = 0;
    for (const dra::Segment* segment : inventory.On(node)) {
      is_countable = is_countable && segment->counted == 0 && reached_by[segment] == 1;
      devices += std::popcount(segment->all & ~segment->held);
    }
    for (const ResourceList::Entry& entry : cluster.nodes()[node].allocatable)
      is_countable = is_countable && !cluster.index<dra::ExtendedResources>().ClassOf(entry.name);
    if (is_countable) free[node] = devices;
  }
  return free;
}

}  // namespace stowage
