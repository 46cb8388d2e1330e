#include "plugins/volumes/pod_claims.h"

#include "base/lists.h"
#include "base/text.h"

namespace stowage {

std::span<const NodeId> ClaimUsers::NodesOf(std::string_view claim_key) const {
  const std::vector<NodeId>* nodes = FindOrNull(nodes_, claim_key);
  return nodes ? std::span(*nodes) : std::span<const NodeId>();
}

void ClaimUsers::OnPlacement(PodId pod, NodeId node, int32_t delta) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  for (const std::string& name : pod_class.spec->claims)
    SetListedUnder(nodes_, ObjectKey(pod_class.ns, name), node, delta > 0);
}

std::vector<const PersistentVolumeClaim*> ClaimsOf(const PodClass& pod, const ObjectStore& objects) {
  std::vector<const PersistentVolumeClaim*> claims;
  for (const std::string& name : pod.spec->claims) {
    const auto* claim = objects.Find<PersistentVolumeClaim>(ObjectKey(pod.ns, name));
    if (claim && !Contains(claims, claim)) claims.push_back(claim);
  }
  return claims;
}

std::optional<std::string> FindMissingClaim(const PodClass& pod, const ObjectStore& objects) {
  const std::vector<std::string>& names = pod.spec->claims;
  for (size_t i = 0; i < names.size(); ++i) {
    if (objects.Find<PersistentVolumeClaim>(ObjectKey(pod.ns, names[i]))) continue;
    if (i + pod.spec->ephemeral_volumes.size() < names.size())
      return fmt::format("persistentvolumeclaim \"{}\" not found", names[i]);
    return fmt::format("waiting for ephemeral volume controller to create the persistentvolumeclaim \"{}\"", names[i]);
  }
  return std::nullopt;
}

bool WaitsForPod(const PersistentVolumeClaim& claim, const ObjectStore& objects) {
  const auto* storage_class = objects.Find<StorageClass>(claim.ClassName());
  return claim.spec.volume_name.empty() && storage_class && storage_class->waits_for_consumer;
}

}  // namespace stowage
