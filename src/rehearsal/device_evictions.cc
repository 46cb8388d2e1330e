#include "rehearsal/device_evictions.h"

#include <algorithm>
#include <tuple>

#include "controllers/resource_claims.h"
#include "dra/claim_allocations.h"

namespace stowage {
namespace {

bool IsInForceAlready(const dra::DeviceTaintRule& rule, const ObjectStore& objects) {
  const auto spec_of = [](const dra::DeviceTaintRule& each) {
    return std::tie(each.taint, each.driver, each.pool, each.device, each.device_class, each.selectors);
  };
  const auto* stored = objects.Find<dra::DeviceTaintRule>(rule.meta.Key());
  return stored && spec_of(*stored) == spec_of(rule);
}

bool NamesDeviceOf(const dra::DeviceTaintRule& rule, const DeviceAllocationPtr& allocation) {
  const auto allows = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name;
  };
  return allocation && std::ranges::any_of(allocation->devices, [&](const AllocatedDevice& each) {
           return allows(rule.driver, each.driver) && allows(rule.pool, each.pool) && allows(rule.device, each.device);
         });
}

}  // namespace

std::set<std::string> PodsThatRuleMayEvict(const dra::DeviceTaintRule& rule, const Cluster& cluster) {
  const ObjectStore& objects = cluster.objects();
  std::set<std::string> pods;
  if (!rule.taint || rule.taint->effect != TaintEffect::kNoExecute || IsInForceAlready(rule, objects)) return pods;
  for (const auto& [key, claim] : objects.All<ResourceClaim>()) {
    if (!NamesDeviceOf(rule, claim.allocation)) continue;
    for (const ResourceClaim::Consumer& user : claim.reserved_for) {
      if (user.IsPod()) pods.insert(ObjectKey(claim.meta.ns, user.name));
    }
  }
  const auto is_tainted = [&](const dra::PodClaim& claim) { return NamesDeviceOf(rule, claim.allocation); };
  for (const PodId id : cluster.AllPods()) {
    if (!cluster.NodeOf(id)) continue;
    const Pod& pod = cluster.pod(id);
    const AllocationPtr& allocation = cluster.AllocationOf(id);
    const auto* given = allocation ? allocation->Find<dra::ClaimAllocations>() : nullptr;
    if (given ? std::ranges::any_of(given->claims, is_tainted) : FindUnallocatedClaim(pod, objects) != nullptr)
      pods.insert(pod.meta.Key());
  }
  return pods;
}

}  // namespace stowage
