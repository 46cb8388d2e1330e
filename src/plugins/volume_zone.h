#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps a pod in the zones and regions that its volumes' labels name. A node with no such label at all passes.
class VolumeZone final : public Plugin, public PreFilter, public Filter {
 public:
  static constexpr std::string_view kName = "VolumeZone";

  explicit VolumeZone(const PluginContext& context) : cluster_(context.cluster) {}

  std::optional<std::string> Screen(const PodClass& pod, Sieve& sieve) override;
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& /*pod*/) override { return Spillover::kNone; }

 private:
  const Cluster& cluster_;
};

}  // namespace stowage
