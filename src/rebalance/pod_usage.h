#pragma once

#include "base/flat_map.h"
#include "model/catalog.h"

namespace stowage {

// What pods were measured to use: from their PodMetrics, else from their node's Koordinator NodeMetric.
class PodUsage {
 public:
  // The catalog must outlive it, unchanged.
  explicit PodUsage(const Catalog& catalog) : catalog_(catalog) {}

  // Null where there is no record.
  const ResourceList* Of(std::string_view pod_key) const {
    const PodMetrics* metrics = catalog_.Find<PodMetrics>(pod_key);
    return metrics ? &metrics->usage : FromKoordinator(pod_key);
  }

  const ResourceList* FromKoordinator(std::string_view pod_key) const {
    if (!koordinator_) {
      koordinator_.emplace();
      for (const auto& [node, metric] : catalog_.All<KoordNodeMetric>()) {
        for (const KoordNodeMetric::PodUsage& pod : metric.pods) koordinator_->emplace(pod.pod_key, &pod.usage);
      }
    }
    const auto* found = FindOrNull(*koordinator_, pod_key);
    return found ? *found : nullptr;
  }

 private:
  const Catalog& catalog_;
  mutable std::optional<FlatMap<std::string_view, const ResourceList*>> koordinator_;
};

}  // namespace stowage
