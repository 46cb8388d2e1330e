#include "plugins/volumes/volume_zone.h"

#include "base/text.h"
#include "plugins/volumes/pod_claims.h"

namespace stowage {
namespace {

constexpr std::string_view kRegionLabel = "topology.kubernetes.io/region";

struct PlaceLabel {
  std::string_view key;
  std::string_view successor;  // Read on a node that lacks `key`.
};

constexpr PlaceLabel kPlaceLabels[] = {{"failure-domain.beta.kubernetes.io/zone", kZoneLabel},
                                       {"failure-domain.beta.kubernetes.io/region", kRegionLabel},
                                       {kZoneLabel, kZoneLabel},
                                       {kRegionLabel, kRegionLabel}};

NodeMask NodesInPlaces(const NodeTable& nodes, std::string_view key, std::string_view places) {
  Requirement requirement{.key = std::string(key)};
  for (const std::string_view place : Split(places, "__")) requirement.values.emplace_back(Trim(place));
  return nodes.Matching(Selector{{requirement}});
}

}  // namespace

PluginInputs VolumeZone::Inputs() {
  return {.watches = {{&BuiltInKind("PersistentVolumeClaim")},
                      {&BuiltInKind("PersistentVolume")},
                      {&BuiltInKind("StorageClass")}}};
}

std::optional<std::string> VolumeZone::PreFilter(const PodClass& pod, FeasibleNodes& /*feasible*/) {
  const ObjectStore& objects = cluster_.objects();
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, objects)) {
    const std::string& volume = claim->spec.volume_name;
    if (WaitsForPod(*claim, objects) || objects.Find<PersistentVolume>(volume)) continue;
    return volume.empty() ? "PersistentVolume had no name" : fmt::format("persistentvolume \"{}\" not found", volume);
  }
  return std::nullopt;
}

void VolumeZone::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const NodeTable& nodes = cluster_.nodes();
  for (const PersistentVolumeClaim* claim : ClaimsOf(pod, cluster_.objects())) {
    const auto* volume = cluster_.objects().Find<PersistentVolume>(claim->spec.volume_name);
    for (const auto& [key, successor] : kPlaceLabels) {
      const std::string* places = volume ? volume->meta.labels.Find(key) : nullptr;
      if (!places || places->empty()) continue;
      NodeMask elsewhere = nodes.None();
      for (const PlaceLabel& any : kPlaceLabels) elsewhere |= nodes.TopologyOf(any.key).labelled();
      elsewhere -= NodesInPlaces(nodes, key, *places);
      elsewhere -= NodesInPlaces(nodes, successor, *places) - nodes.TopologyOf(key).labelled();
      feasible.Reject(elsewhere, {"node(s) had no available volume zone"});
    }
  }
}

}  // namespace stowage
