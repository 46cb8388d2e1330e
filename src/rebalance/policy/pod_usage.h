#pragma once

#include <algorithm>
#include <string_view>

#include "model/object_store.h"

namespace stowage {

// What a pod uses according to its node's Koordinator NodeMetric. Null where there is no record.
inline const ResourceList* KoordinatorUsage(const ObjectStore& objects, std::string_view pod_key,
                                            std::string_view node) {
  const auto* metric = objects.Find<KoordNodeMetric>(node);
  if (!metric) return nullptr;
  const auto found = std::ranges::find(metric->pods, pod_key, &KoordNodeMetric::PodUsage::pod_key);
  return found == metric->pods.end() ? nullptr : &found->usage;
}

// The same according to its PodMetrics, where it has any.
inline const ResourceList* MeasuredUsage(const ObjectStore& objects, std::string_view pod_key, std::string_view node) {
  const auto* metrics = objects.Find<PodMetrics>(pod_key);
  return metrics ? &metrics->usage : KoordinatorUsage(objects, pod_key, node);
}

}  // namespace stowage
