#include "controllers/replacement.h"

#include <algorithm>

namespace stowage {

Pod ReplacementFor(const Pod& pod, const Schema& schema) {
  Pod replacement{.meta = pod.meta, .spec = pod.spec};
  replacement.meta.terminating = false;
  replacement.meta.annotations = schema.WithoutAllocations(pod.meta.annotations);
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
