#include "plugins/gangs/elastic_quota.h"

#include <utility>

#include "decode/common.h"

namespace stowage {
namespace {

Object DecodeElasticQuota(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  ElasticQuota quota{std::move(meta), DecodeQuantities(object["spec"]["min"]), DecodeQuantities(object["spec"]["max"])};
  if (!object.Status()) quota.fault = object.document().fault_in_object();
  return quota;
}

}  // namespace

constexpr KindInfo kElasticQuotaKind = {
    .api_version = "scheduling.x-k8s.io/v1alpha1",
    .kind = "ElasticQuota",
    .plural = "elasticquotas",
    .namespaced = true,
    .decode = DecodeElasticQuota,
    .outcome_of_fault = "Under CapacityScheduling, no pod of its namespace is placed"};

__int128_t NamespaceUsage::Of(std::string_view ns, ResourceId resource) const {
  const auto* amounts = FindOrNull(by_namespace_, ns);
  const __int128_t* amount = amounts ? FindOrNull(*amounts, resource) : nullptr;
  return amount ? *amount : 0;
}

void NamespaceUsage::OnPlacement(PodId pod, NodeId /*node*/, int32_t delta) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  std::map<ResourceId, __int128_t>& amounts = by_namespace_[pod_class.ns];
  for (const PodResources::Amount& amount : pod_class.resources.amounts) {
    const __int128_t total = amounts[amount.resource] += __int128_t{amount.requested} * delta;
    if (total == 0) amounts.erase(amount.resource);
  }
  if (amounts.empty()) by_namespace_.erase(pod_class.ns);
}

}  // namespace stowage
