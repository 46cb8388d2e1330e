#pragma once

#include "plugins/resources/score_shape.h"
#include "plugins/volumes/volume_binding.h"

namespace stowage {

// VolumeBinding where it also scores: by how full a pod's unbound claims would make the volumes that they match on a
// node, or else the storage that they would be provisioned from.
class ScoringVolumeBinding final : public VolumeBinding, public ScorePlugin {
 public:
  explicit ScoringVolumeBinding(const PluginContext& context);

  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;

 private:
  struct ClassUse {
    std::string_view storage_class;
    __int128_t requested = 0;
    __int128_t capacity = 0;
  };
  using CapacitiesByNode = IdVector<NodeId, std::vector<const StorageCapacity*>>;

  ClassUse& UseOf(std::string_view storage_class);
  void CountMatchedVolumes(const std::vector<ClaimMatcher::Outcome>& outcomes, NodeId node);
  void CountProvisioning(const PersistentVolumeClaim& claim, NodeId node);
  // Empty for a class whose driver publishes none.
  const CapacitiesByNode& CapacitiesOf(const std::string& storage_class);
  int32_t MeanScore() const;

  bool scores_provisioning_;
  ScoreShape shape_{};
  KeyedCache<std::string, CapacitiesByNode> capacities_;
  std::vector<ClassUse> uses_;  // On the node that is being scored.
};

// The registration of VolumeBinding, which scores only where a feature says so.
PluginRegistration VolumeBindingRegistration();

}  // namespace stowage
