#include "plugins/volumes/volume_binding.h"

#include <algorithm>

#include "plugins/volumes/pod_claims.h"
#include "plugins/volumes/unbound_volumes.h"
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
    : cluster_(context.cluster), bind_timeout_(context.args["bindTimeoutSeconds"].Int32(0).value_or(600)) {
  context.args["shape"].Accept();  // Scoring by storage capacity is off in Kubernetes 1.34.
}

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

NodeMask VolumeBinding::NodesOf(const PersistentVolume& volume) const {
  return volume.node_affinity ? cluster_.nodes().Matching(*volume.node_affinity) : cluster_.nodes().all();
}

NodeMask VolumeBinding::MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome) {
  const PersistentVolumeClaim& claim = *outcome.claim;
  const VolumeAssumeCache& assumed = cluster_.index<VolumeAssumeCache>();
  FlatMap<const PersistentVolume*, NodeMask> taken;
  for (const Outcome& other : earlier) {
    for (const auto& [volume, where] : other.volumes)
      taken.try_emplace(volume, nodes.capacity()).first->second |= where;
  }
  for (const auto& [size, candidate] : cluster_.index<UnboundVolumes>().CandidatesFor(claim)) {
    const PersistentVolume* volume = candidate.volume;
    const NodeMask& reach = candidate.nodes.mask();
    if (!reach.Intersects(nodes) || !volume->Suits(claim) || assumed.IsTaken(volume->meta.name)) continue;
    NodeMask served = reach & nodes;
    if (const NodeMask* where = FindOrNull(taken, volume)) served -= *where;
    nodes -= served;
    if (served.Any()) outcome.volumes.push_back({volume, std::move(served)});
    if (nodes.None()) break;
  }
  return nodes;
}

void VolumeBinding::Provision(const NodeMask& nodes, Outcome& outcome) const {
  const ObjectStore& objects = cluster_.objects();
  const StorageClass& storage_class = *objects.Find<StorageClass>(outcome.claim->ClassName());
  NodeMask allowed = storage_class.Provisions() ? nodes : cluster_.nodes().None();
  if (!storage_class.allowed_topologies.empty()) allowed &= cluster_.nodes().Matching(storage_class.allowed_topologies);
  outcome.unbindable |= nodes - allowed;

  const auto* driver = objects.Find<CsiDriver>(storage_class.provisioner);
  if (!driver || !driver->reports_capacity || outcome.claim->spec.bytes == 0) return;
  outcome.short_of_storage = allowed;
  for (const auto& [key, capacity] : objects.All<StorageCapacity>()) {
    if (capacity.storage_class == storage_class.meta.name &&
        capacity.largest_volume_bytes >= outcome.claim->spec.bytes) {
      outcome.short_of_storage -= cluster_.nodes().Matching(capacity.nodes);
    }
  }
}

std::vector<VolumeBinding::Outcome> VolumeBinding::MatchWaitingClaims(const PodClass& pod, const NodeMask& nodes) {
  const ObjectStore& objects = cluster_.objects();
  const NodeTable& table = cluster_.nodes();
  std::vector<const PersistentVolumeClaim*> claims = ClaimsOf(pod, objects);
  std::erase_if(claims, [&](const PersistentVolumeClaim* claim) { return !WaitsForPod(*claim, objects); });
  std::ranges::stable_sort(claims, {}, [](const PersistentVolumeClaim* claim) { return claim->spec.bytes; });

  std::vector<Outcome> outcomes;
  for (const PersistentVolumeClaim* claim : claims) {
    Outcome outcome{.claim = claim, .unbindable = table.None(), .short_of_storage = table.None()};
    const auto* assumed = cluster_.index<VolumeAssumeCache>().For(claim->meta.Key());
    const std::string* selected = claim->meta.annotations.Find(kSelectedNodeAnnotation);
    if (const auto* volume = assumed ? objects.Find<PersistentVolume>(assumed->volume_name) : nullptr) {
      outcome.volumes = {{volume, NodesOf(*volume)}};
      outcome.unbindable = nodes - outcome.volumes[0].nodes;
    } else if (assumed || selected) {  // Provisioning has begun for one node.
      const std::optional<NodeId> node = assumed ? assumed->node : table.Find(*selected);
      outcome.unbindable = node ? nodes - table.Only(*node) : nodes;
      Provision(nodes - outcome.unbindable, outcome);
    } else {
      Provision(MatchVolumes(nodes, outcomes, outcome), outcome);
    }
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

void VolumeBinding::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (pod.spec->claims.empty()) return;
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    if (!claim->IsBound()) continue;
    if (const auto* volume = cluster_.objects().Find<PersistentVolume>(claim->spec.volume_name)) {
      feasible.Restrict(NodesOf(*volume), {"node(s) didn't match PersistentVolume's node affinity"});
    } else {
      feasible.RejectAll({"node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"});
    }
  }
  NodeMask undecided = feasible.evaluated();  // A node's first failing claim gives its reason.
  for (const Outcome& outcome : MatchWaitingClaims(pod, undecided)) {
    feasible.RejectWithExtraReason(outcome.unbindable & undecided,
                                   {"node(s) didn't find available persistent volumes to bind"});
    feasible.RejectWithExtraReason(outcome.short_of_storage & undecided, {"node(s) did not have enough free storage"});
    undecided -= outcome.unbindable | outcome.short_of_storage;
  }
}

std::string VolumeBinding::ExplainRejection(const PodClass& pod, NodeId node) {
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    const auto* volume = cluster_.objects().Find<PersistentVolume>(claim->spec.volume_name);
    if (!volume || NodesOf(*volume).Has(node)) continue;
    return fmt::format("cannot reach volume {} of claim {}", volume->meta.name, claim->meta.name);
  }
  for (const Outcome& outcome : MatchWaitingClaims(pod, cluster_.nodes().Only(node))) {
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
  for (const Outcome& outcome : MatchWaitingClaims(pod, cluster_.nodes().Only(node))) {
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
