#include "plugins/volumes/volume_binding.h"

#include <algorithm>

#include "plugins/volumes/pod_claims.h"
#include "plugins/volumes/volume_pre_bind.h"

namespace stowage {

PluginInputs VolumeBinding::Inputs() {
  // A pod whose bind fails gives back the volumes that were assumed for it.
  return {.watches = {{&BuiltInKind("PersistentVolumeClaim")},
                      {&BuiltInKind("PersistentVolume")},
                      {&BuiltInKind("StorageClass")},
                      {&BuiltInKind("CSIDriver")},
                      {&BuiltInKind("CSIStorageCapacity")}},
          .any_pod_removal_may_help = true};
}

VolumeBinding::VolumeBinding(const PluginContext& context)
    : cluster_(context.cluster),
      matcher_(cluster_),
      bind_timeout_(context.args["bindTimeoutSeconds"].Int32(0).value_or(600)) {}

std::optional<std::string> VolumeBinding::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  const ObjectStore& objects = cluster_.objects();
  if (std::optional<std::string> missing = FindMissingClaim(pod, objects)) return missing;
  const std::vector<const PersistentVolumeClaim*> claims = ClaimsOf(pod, objects);
  for (const PersistentVolumeClaim* claim : claims) {
    if (claim->lost) {
      return fmt::format(R"(persistentvolumeclaim "{}" bound to non-existent persistentvolume "{}")", claim->meta.name,
                         claim->spec.volume_name);
    }
    if (claim->meta.terminating) return fmt::format("persistentvolumeclaim \"{}\" is being deleted", claim->meta.name);
  }
  if (std::optional<std::string> foreign = FindForeignClaim(pod, objects)) return foreign;
  const auto is_ready = [&](const PersistentVolumeClaim* claim) {
    return claim->IsBound() || WaitsForPod(*claim, objects);
  };
  if (!std::ranges::all_of(claims, is_ready)) return "pod has unbound immediate PersistentVolumeClaims";
  return std::nullopt;
}

void VolumeBinding::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (pod.spec->claims.empty()) return;
  const std::string_view conflict = cluster_.features().rewords_volume_node_conflict
                                        ? "node(s) didn't match PersistentVolume's node affinity"
                                        : "node(s) had volume node affinity conflict";
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    if (!claim->IsBound()) continue;
    if (const auto* volume = cluster_.objects().Find<PersistentVolume>(claim->spec.volume_name)) {
      feasible.Restrict(matcher_.NodesOf(*volume), {conflict});
    } else {
      feasible.RejectAll({"node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"});
    }
  }
  const ClaimMatcher::Failures failures = matcher_.FailuresOf(pod, feasible.evaluated());
  feasible.RejectWithExtraReason(failures.unbindable, {"node(s) didn't find available persistent volumes to bind"});
  feasible.RejectWithExtraReason(failures.short_of_storage, {"node(s) did not have enough free storage"});
}

std::string VolumeBinding::ExplainRejection(const PodClass& pod, NodeId node) {
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    const auto* volume = cluster_.objects().Find<PersistentVolume>(claim->spec.volume_name);
    if (!volume || matcher_.NodesOf(*volume).Has(node)) continue;
    return fmt::format("cannot reach volume {} of claim {}", volume->meta.name, claim->meta.name);
  }
  for (const ClaimMatcher::Outcome& outcome : matcher_.Match(pod, cluster_.nodes().Only(node))) {
    if (outcome.unbindable.None() && outcome.short_of_storage.None()) continue;
    return fmt::format("can get no {} volume of class {} for claim {}",
                       FormatRoughly("storage", outcome.claim->spec.bytes), outcome.claim->ClassName(),
                       outcome.claim->meta.name);
  }
  return {};
}

void VolumeBinding::Reserve(const PodClass& pod, NodeId node, Allocation& allocation) {
  if (pod.spec->claims.empty()) return;
  VolumeAllocation own;
  for (const ClaimMatcher::Outcome& outcome : matcher_.Match(pod, cluster_.nodes().Only(node))) {
    own.volumes.push_back(
        {outcome.claim->meta.Key(), outcome.volumes.empty() ? "" : outcome.volumes[0].volume->meta.name});
  }
  if (!own.volumes.empty()) allocation.Set(std::move(own));
}

std::optional<PreBindWork> VolumeBinding::PreBind(PodId /*pod*/, NodeId node, const Allocation& allocation) {
  const auto* own = allocation.Find<VolumeAllocation>();
  if (!own) return std::nullopt;
  PreBindWork work = BindVolumes(cluster_, *own, cluster_.nodes().NameOf(node));
  work.timeout = bind_timeout_;
  return work;
}

}  // namespace stowage
