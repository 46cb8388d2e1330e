#pragma once

#include "base/text.h"
#include "framework/registry.h"

namespace stowage {

// Holds a pod back until its scheduling gates have been removed.
class SchedulingGates final : public Plugin, public PreEnqueuePlugin {
 public:
  static constexpr std::string_view kName = "SchedulingGates";

  explicit SchedulingGates(const PluginContext& /*context*/) {}

  PodTraits ConcernedTraits() const override { return PodTraits::kSchedulingGates; }
  std::optional<std::string> PreEnqueue(const PodClass& pod) override {
    if (pod.spec->gates.empty()) return std::nullopt;
    return "waiting for scheduling gates: [" + Join(pod.spec->gates, " ") + "]";
  }
};

}  // namespace stowage
