#pragma once

#include "framework/registry.h"

namespace stowage {

// Keeps a ReadWriteOncePod claim to one pod, and pods that mount the same disk for writing on different nodes.
class VolumeRestrictions final : public Plugin, public PreFilter, public Filter {
 public:
  static constexpr std::string_view kName = "VolumeRestrictions";

  explicit VolumeRestrictions(const PluginContext& context) : cluster_(context.cluster) {}

  std::optional<std::string> Screen(const PodClass& pod, Sieve& sieve) override;
  // Linear in the classes, but only for a pod that names a disk directly, which few still do.
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override {
    if (!pod.spec->claims.empty()) return Spillover::kAnyNode;
    return pod.spec->disks.empty() ? Spillover::kNone : Spillover::kOwnNode;
  }

 private:
  const Cluster& cluster_;
};

}  // namespace stowage
