#include "plugins/volumes/claim_matcher.h"

#include <algorithm>
#include <utility>

#include "plugins/volumes/pod_claims.h"
#include "plugins/volumes/unbound_volumes.h"
#include "plugins/volumes/volume_allocation.h"

namespace stowage {

NodeMask ClaimMatcher::NodesOf(const PersistentVolume& volume) const {
  return volume.node_affinity ? cluster_.nodes().Matching(*volume.node_affinity) : cluster_.nodes().all();
}

NodeMask ClaimMatcher::MatchVolumes(NodeMask nodes, std::span<const Outcome> earlier, Outcome& outcome) {
  const PersistentVolumeClaim& claim = *outcome.claim;
  if (!claim.spec.attributes_class.empty() && !cluster_.features().volume_attributes_class) return nodes;
  const VolumeAssumeCache& assumed = cluster_.index<VolumeAssumeCache>();
  FlatMap<const PersistentVolume*, NodeMask> taken;
  for (const Outcome& other : earlier) {
    for (const auto& [volume, where] : other.volumes)
      taken.try_emplace(volume, nodes.capacity()).first->second |= where;
  }
  for (const auto& [size, candidate] : cluster_.index<UnboundVolumes>().CandidatesFor(claim, nodes)) {
    const PersistentVolume* volume = candidate.volume;
    const NodeMask& reach = candidate.nodes->mask();
    if (!reach.Intersects(nodes) || !volume->Suits(claim) || assumed.IsTaken(volume->meta.name)) continue;
    NodeMask served = reach & nodes;
    if (const NodeMask* where = FindOrNull(taken, volume)) served -= *where;
    nodes -= served;
    if (served.Any()) outcome.volumes.push_back({volume, std::move(served)});
    if (nodes.None()) break;
  }
  return nodes;
}

void ClaimMatcher::Provision(const NodeMask& nodes, Outcome& outcome) {
  const ObjectStore& objects = cluster_.objects();
  const StorageClass& storage_class = *objects.Find<StorageClass>(outcome.claim->ClassName());
  NodeMask allowed = storage_class.Provisions() ? nodes : cluster_.nodes().None();
  if (!storage_class.allowed_topologies.empty()) allowed &= cluster_.nodes().Matching(storage_class.allowed_topologies);
  outcome.unbindable |= nodes - allowed;

  const auto* driver = objects.Find<CsiDriver>(storage_class.provisioner);
  if (!driver || !driver->reports_capacity || outcome.claim->spec.bytes == 0) return;
  outcome.short_of_storage |= allowed - NodesWithStorage(storage_class.meta.name, outcome.claim->spec.bytes);
}

uint64_t ClaimMatcher::CapacityGeneration() const {
  return MixHash(cluster_.objects().Revision<StorageCapacity>(), cluster_.nodes().epoch());
}

const NodeMask& ClaimMatcher::NodesWithStorage(const std::string& storage_class, int64_t bytes) {
  return nodes_with_storage_.Get({storage_class, bytes}, CapacityGeneration(), [&] {
    const IdVector<NodeId, int64_t>& largest = LargestVolumes(storage_class);
    NodeMask nodes = cluster_.nodes().all();
    for (const NodeId node : nodes) {
      if (largest[node] < bytes) nodes.Remove(node);
    }
    return nodes;
  });
}

const IdVector<NodeId, int64_t>& ClaimMatcher::LargestVolumes(const std::string& storage_class) {
  const ObjectStore& objects = cluster_.objects();
  const NodeTable& nodes = cluster_.nodes();
  return largest_volumes_.Get(storage_class, CapacityGeneration(), [&] {
    IdVector<NodeId, int64_t> largest(nodes.capacity());
    for (const auto& [key, capacity] : objects.All<StorageCapacity>()) {
      if (capacity.storage_class != storage_class || !capacity.largest_volume_bytes) continue;
      for (const NodeId node : nodes.Matching(capacity.nodes))
        largest[node] = std::max(largest[node], *capacity.largest_volume_bytes);
    }
    return largest;
  });
}

ClaimMatcher::Claims ClaimMatcher::WaitingClaimsOf(const PodClass& pod) const {
  const ObjectStore& objects = cluster_.objects();
  Claims claims = ClaimsOf(pod, objects);
  std::erase_if(claims, [&](const PersistentVolumeClaim* claim) { return !WaitsForPod(*claim, objects); });
  std::ranges::stable_sort(claims, {}, [](const PersistentVolumeClaim* claim) { return claim->spec.bytes; });
  return claims;
}

std::vector<ClaimMatcher::Outcome> ClaimMatcher::Match(const Claims& claims, const NodeMask& nodes) {
  const ObjectStore& objects = cluster_.objects();
  const NodeTable& table = cluster_.nodes();
  std::vector<Outcome> outcomes;
  for (const PersistentVolumeClaim* claim : claims) {
    Outcome outcome{{table.None(), table.None()}, claim};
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

ClaimMatcher::Failures ClaimMatcher::FindFailures(const Claims& claims, NodeMask nodes) {
  Failures failures{cluster_.nodes().None(), cluster_.nodes().None()};
  for (const Outcome& outcome : Match(claims, nodes)) {
    failures.unbindable |= outcome.unbindable & nodes;
    failures.short_of_storage |= outcome.short_of_storage & nodes;
    nodes -= outcome.unbindable | outcome.short_of_storage;
  }
  return failures;
}

bool ClaimMatcher::ChoosesAmongLocalVolumes(const PersistentVolumeClaim& claim) const {
  return cluster_.index<UnboundVolumes>().ChoosesAmongLocalVolumes(claim) &&
         !claim.meta.annotations.Has(kSelectedNodeAnnotation) &&
         !cluster_.index<VolumeAssumeCache>().For(claim.meta.Key());
}

const ClaimMatcher::Failures& ClaimMatcher::LocalFailuresOf(const Claims& claims) {
  constexpr size_t kMostKept = 64;
  const NodeTable& nodes = cluster_.nodes();
  const ChangeLog& changes = cluster_.changes();
  const uint64_t generation =
      MixHash(cluster_.objects().Revision<PersistentVolume, StorageClass, CsiDriver, StorageCapacity>(), nodes.epoch());
  if (std::exchange(local_generation_, generation) != generation || local_.size() > kMostKept) local_.clear();

  std::vector<ClaimSpec> specs;
  specs.reserve(claims.size());
  for (const PersistentVolumeClaim* claim : claims) specs.push_back(claim->spec);
  const auto known = std::ranges::find(local_, specs, &LocalFailures::specs);
  if (known == local_.end()) {
    local_.push_back({std::move(specs), FindFailures(claims, nodes.all()), changes.position()});
    return local_.back().failures;
  }
  changes.ForEachSince(std::exchange(known->position, changes.position()), [&](NodeId node) {
    const Failures now = FindFailures(claims, nodes.Only(node));
    known->failures.unbindable.Set(node, now.unbindable.Has(node));
    known->failures.short_of_storage.Set(node, now.short_of_storage.Has(node));
  });
  return known->failures;
}

ClaimMatcher::Failures ClaimMatcher::FailuresOf(const PodClass& pod, const NodeMask& nodes) {
  const Claims claims = WaitingClaimsOf(pod);
  const auto is_local = [&](const PersistentVolumeClaim* claim) { return ChoosesAmongLocalVolumes(*claim); };
  const bool is_cached = cluster_.fast_paths().caches && !claims.empty() && std::ranges::all_of(claims, is_local);
  return is_cached ? LocalFailuresOf(claims) : FindFailures(claims, nodes);
}

}  // namespace stowage
