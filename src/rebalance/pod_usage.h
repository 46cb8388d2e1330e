#pragma once

#include "base/flat_map.h"
#include "model/object_store.h"

namespace stowage {

// What pods were measured to use: from their PodMetrics, else from their node's Koordinator NodeMetric.
class PodUsage {
 public:
  // The catalog must outlive it, unchanged.
  explicit PodUsage(const ObjectStore& objects) : objects_(objects) {}

  // Null where there is no record.
  const ResourceList* Of(std::string_view pod_key) const {
    const PodMetrics* metrics = objects_.Find<PodMetrics>(pod_key);
    return metrics ? &metrics->usage : FromKoordinator(pod_key);
  }

  const ResourceList* FromKoordinator(std::string_view pod_key) const {
    if (!koordinator_) {
      koordinator_.emplace();
      for (const auto& [node, metric] : objects_.All<KoordNodeMetric>()) {
        for (const KoordNodeMetric::PodUsage& pod : metric.pods) koordinator_->emplace(pod.pod_key, &pod.usage);
      }
    }
    const auto* found = FindOrNull(*koordinator_, pod_key);
    return found ? *found : nullptr;
  }

 private:
  const ObjectStore& objects_;
  mutable std::optional<FlatMap<std::string_view, const ResourceList*>> koordinator_;
};

}  // namespace stowage
