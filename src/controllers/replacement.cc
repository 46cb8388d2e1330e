#include "controllers/replacement.h"

#include <algorithm>

#include "plugins/devices/groups/device_info.h"

namespace stowage {

Pod ReplacementFor(const Pod& pod) {
  Pod replacement{.meta = pod.meta, .spec = pod.spec};
  replacement.meta.terminating = false;
  for (const std::string_view allocated : {kResourceStatusAnnotation, kDeviceAllocatedAnnotation, kCpusAnnotation}) {
    replacement.meta.annotations = replacement.meta.annotations.Without(allocated);
  }
  replacement.meta.annotations = WithoutDeviceAllocation(replacement.meta.annotations);
  const auto is_resizing = [](const Container& container) { return container.resizing.has_value(); };
  if (std::ranges::any_of(pod.spec->containers, is_resizing) ||
      std::ranges::any_of(pod.spec->init_containers, is_resizing)) {
    PodSpec spec = *pod.spec;
    for (auto* containers : {&spec.containers, &spec.init_containers}) {
      for (Container& container : *containers) container.resizing.reset();
    }
    replacement.spec = std::move(spec);
  }
  return replacement;
}

}  // namespace stowage
