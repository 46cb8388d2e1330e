#include "plugins/volumes/capacity_scorer.h"

#include <algorithm>

namespace stowage {

ScoringVolumeBinding::ScoringVolumeBinding(const PluginContext& context)
    : VolumeBinding(context),
      scores_provisioning_(context.features.storage_capacity_scoring),
      capacities_(context.cluster) {
  // The older gate preferred the volume that fits best, and the newer prefers the most room.
  for (size_t percent = 0; percent < shape_.size(); ++percent)
    shape_.at(percent) = static_cast<double>(scores_provisioning_ ? kMaxScore - percent : percent);
  shape_ = DecodeScoreShape(context.args["shape"]).value_or(shape_);
}

ScoringVolumeBinding::ClassUse& ScoringVolumeBinding::UseOf(std::string_view storage_class) {
  const auto found = std::ranges::find(uses_, storage_class, &ClassUse::storage_class);
  return found != uses_.end() ? *found : uses_.emplace_back(ClassUse{storage_class});
}

void ScoringVolumeBinding::CountMatchedVolumes(const std::vector<ClaimMatcher::Outcome>& outcomes, NodeId node) {
  for (const ClaimMatcher::Outcome& outcome : outcomes) {
    const auto match = std::ranges::find_if(outcome.volumes, [&](const auto& each) { return each.nodes.Has(node); });
    if (match == outcome.volumes.end()) continue;
    ClassUse& use = UseOf(outcome.claim->ClassName());
    use.requested += outcome.claim->spec.bytes;
    use.capacity += match->volume->bytes;
  }
}

const ScoringVolumeBinding::CapacitiesByNode& ScoringVolumeBinding::CapacitiesOf(const std::string& storage_class) {
  const ObjectStore& objects = cluster().objects();
  const NodeTable& nodes = cluster().nodes();
  const uint64_t generation = MixHash(objects.Revision<StorageCapacity, StorageClass, CsiDriver>(), nodes.epoch());
  return capacities_.Get(storage_class, generation, [&] {
    const auto* driver = objects.Find<CsiDriver>(objects.Find<StorageClass>(storage_class)->provisioner);
    if (!driver || !driver->reports_capacity) return CapacitiesByNode();
    CapacitiesByNode by_node(nodes.capacity());
    for (const auto& [key, capacity] : objects.All<StorageCapacity>()) {
      if (capacity.storage_class != storage_class) continue;
      for (const NodeId node : nodes.Matching(capacity.nodes)) by_node[node].push_back(&capacity);
    }
    return by_node;
  });
}

void ScoringVolumeBinding::CountProvisioning(const PersistentVolumeClaim& claim, NodeId node) {
  const CapacitiesByNode& by_node = CapacitiesOf(*claim.spec.storage_class);
  if (Index(node) >= by_node.size() || claim.spec.bytes == 0) return;
  const auto source = std::ranges::find_if(
      by_node[node], [&](const StorageCapacity* each) { return each->largest_volume_bytes >= claim.spec.bytes; });
  if (source == by_node[node].end()) return;
  ClassUse& use = UseOf(claim.ClassName());
  use.requested += claim.spec.bytes;
  use.capacity = (*source)->bytes.value_or(0);  // The claims of one class share it.
}

int32_t ScoringVolumeBinding::MeanScore() const {
  int64_t sum = 0;
  for (const ClassUse& use : uses_) {
    const __int128_t percent = use.requested >= use.capacity ? kMaxScore : use.requested * kMaxScore / use.capacity;
    sum += static_cast<int64_t>(shape_.at(static_cast<size_t>(percent)));
  }
  const int64_t classes = std::ssize(uses_);
  return static_cast<int32_t>((2 * sum + classes) / (2 * classes));
}

void ScoringVolumeBinding::Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) {
  if (pod.spec->claims.empty()) return;
  const std::vector<ClaimMatcher::Outcome> outcomes = matcher().Match(pod, nodes);
  if (outcomes.empty()) return;
  for (const NodeId node : nodes) {
    uses_.clear();
    CountMatchedVolumes(outcomes, node);
    if (uses_.empty() && scores_provisioning_) {
      for (const ClaimMatcher::Outcome& outcome : outcomes) CountProvisioning(*outcome.claim, node);
    }
    if (!uses_.empty()) scores.Add(node, MeanScore());
  }
}

PluginRegistration VolumeBindingRegistration() {
  PluginRegistration registration = RegistrationOf<VolumeBinding>({.ignored_points = {ExtensionPoint::kScore}});
  registration.make = [](const PluginContext& context) -> std::unique_ptr<Plugin> {
    if (context.features.storage_capacity_scoring || context.features.volume_capacity_priority)
      return std::make_unique<ScoringVolumeBinding>(context);
    // Only a version that the user named is sure to be the one that the config was written for.
    const Field shape = context.args["shape"];
    if (!shape.Peek().empty() && context.features.version_source == VersionSource::kUser)
      shape.Reject("needs the gate StorageCapacityScoring; turn that on with --feature-gates, or remove the shape");
    shape.Accept();
    return std::make_unique<VolumeBinding>(context);
  };
  return registration;
}

}  // namespace stowage
