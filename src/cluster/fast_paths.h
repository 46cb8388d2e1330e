#pragma once

namespace stowage {

// The fast paths. They never change an answer, which tests check by turning them off.
struct FastPaths {
  bool caches = true;  // And passing over the plugins that a pod does not concern.
  bool vectors = true;

  static constexpr FastPaths Plain() { return {.caches = false, .vectors = false}; }
};

}  // namespace stowage
