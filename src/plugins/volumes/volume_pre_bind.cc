#include "plugins/volumes/volume_pre_bind.h"

#include "syntax/json_writer.h"

namespace stowage {
namespace {

struct AwaitedClaim {
  AssumedVolume assumed;
  std::string resource_version;  // From before our write.
};

ObjectPatch SetClaimRef(const PersistentVolume& volume, const PersistentVolumeClaim& claim) {
  JsonWriter json = BeginPatchOf(volume.meta);
  if (!volume.IsReservedFor(claim))
    json.BeginObject("annotations").Member("pv.kubernetes.io/bound-by-controller", "yes").EndObject();
  json.EndObject().BeginObject("spec").BeginObject("claimRef");
  json.Member("apiVersion", "v1").Member("kind", "PersistentVolumeClaim");
  json.Member("namespace", claim.meta.ns).Member("name", claim.meta.name).Member("uid", claim.meta.uid);
  json.Member("resourceVersion", claim.meta.resource_version).EndObject().EndObject();
  return {&BuiltInKind("PersistentVolume"), volume.meta.Key(), json.EndObject().Take()};
}

ObjectPatch SetSelectedNode(const PersistentVolumeClaim& claim, std::string_view node) {
  JsonWriter json = BeginPatchOf(claim.meta);
  json.BeginObject("annotations").Member(kSelectedNodeAnnotation, node).EndObject().EndObject();
  return {&BuiltInKind("PersistentVolumeClaim"), claim.meta.Key(), json.EndObject().Take()};
}

Result<bool> IsClaimBound(const AwaitedClaim& awaited, const ObjectMeta& node, const ObjectStore& objects) {
  const auto& [claim_key, volume_name] = awaited.assumed;
  const auto* claim = objects.Find<PersistentVolumeClaim>(claim_key);
  if (!claim) return Fail("claim {} was deleted", claim_key);
  const auto* volume = objects.Find<PersistentVolume>(claim->IsBound() ? claim->spec.volume_name : volume_name);
  if (claim->IsBound()) {
    if (!volume) return false;  // The watch of volumes is behind that of claims.
    if (!volume->node_affinity || MatchesAny(*volume->node_affinity, node)) return true;
    return Fail(R"(volume {} cannot be reached from node "{}")", volume->meta.name, node.name);
  }
  if (!volume_name.empty()) {
    if (volume && (volume->claim_uid.empty() || volume->claim_uid == claim->meta.uid)) return false;
    return Fail("volume {} is no longer to be had for claim {}", volume_name, claim_key);
  }
  // A provisioner that cannot serve the node says so by removing the annotation.
  if (claim->meta.resource_version != awaited.resource_version &&
      claim->meta.annotations.Value(kSelectedNodeAnnotation) != node.name) {
    return Fail("provisioning failed for claim {}", claim_key);
  }
  return false;
}

}  // namespace

PreBindWork BindVolumes(const Cluster& cluster, const VolumeAllocation& allocation, const std::string& node) {
  PreBindWork work{.action = "binding volumes"};
  std::vector<AwaitedClaim> awaited;
  for (const AssumedVolume& assumed : allocation.volumes) {
    const auto* claim = cluster.objects().Find<PersistentVolumeClaim>(assumed.claim_key);
    const auto* volume = cluster.objects().Find<PersistentVolume>(assumed.volume_name);
    awaited.push_back({assumed, claim ? claim->meta.resource_version : ""});
    if (!claim) continue;
    if (volume && volume->claim_uid != claim->meta.uid) work.patches.push_back(SetClaimRef(*volume, *claim));
    if (assumed.volume_name.empty() && claim->meta.annotations.Value(kSelectedNodeAnnotation) != node)
      work.patches.push_back(SetSelectedNode(*claim, node));
  }
  work.is_done = [&cluster, node, awaited = std::move(awaited)]() -> Result<bool> {
    bool all_bound = true;
    for (const AwaitedClaim& each : awaited) {
      STOWAGE_ASSIGN(const bool is_bound,
                     IsClaimBound(each, cluster.nodes()[*cluster.nodes().Find(node)].meta, cluster.objects()));
      all_bound = all_bound && is_bound;
    }
    return all_bound;
  };
  return work;
}

}  // namespace stowage
