#include "plugins/volumes/pod_claims.h"

#include "base/lists.h"
#include "base/text.h"

namespace stowage {
namespace {

// The name of the pod, if the claim at this position is for an ephemeral volume. Those come last, in order.
std::optional<std::string_view> PodOfEphemeralClaim(const PodSpec& spec, size_t position) {
  const size_t from_end = spec.claims.size() - position;
  if (from_end > spec.ephemeral_volumes.size()) return std::nullopt;
  const std::string suffix = spec.ephemeral_volumes[spec.ephemeral_volumes.size() - from_end].EphemeralName("");
  const std::string_view name = spec.claims[position];
  return name.ends_with(suffix) ? std::optional(name.substr(0, name.size() - suffix.size())) : std::nullopt;
}

}  // namespace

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
    if (!PodOfEphemeralClaim(*pod.spec, i)) return fmt::format("persistentvolumeclaim \"{}\" not found", names[i]);
    return fmt::format("waiting for ephemeral volume controller to create the persistentvolumeclaim \"{}\"", names[i]);
  }
  return std::nullopt;
}

std::optional<std::string> FindForeignClaim(const PodClass& pod, const ObjectStore& objects) {
  const PodSpec& spec = *pod.spec;
  if (spec.claim_owner_uid.empty()) return std::nullopt;
  for (size_t i = 0; i < spec.claims.size(); ++i) {
    const std::optional<std::string_view> pod_name = PodOfEphemeralClaim(spec, i);
    const auto* claim = pod_name ? objects.Find<PersistentVolumeClaim>(ObjectKey(pod.ns, spec.claims[i])) : nullptr;
    if (!claim || claim->meta.IsManifest()) continue;
    if (const OwnerReference* owner = claim->meta.Controller(); owner && owner->uid == spec.claim_owner_uid) continue;
    return fmt::format("PVC {} was not created for pod {} (pod is not owner)", claim->meta.Key(),
                       ObjectKey(pod.ns, *pod_name));
  }
  return std::nullopt;
}

bool WaitsForPod(const PersistentVolumeClaim& claim, const ObjectStore& objects) {
  const auto* storage_class = objects.Find<StorageClass>(claim.ClassName());
  return claim.spec.volume_name.empty() && storage_class && storage_class->waits_for_consumer;
}

}  // namespace stowage
