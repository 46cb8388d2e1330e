#pragma once

#include <string>
#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// A claim that waited for its pod, and how it is to be satisfied.
struct AssumedVolume {
  std::string claim_key;
  std::string volume_name;  // Empty where a volume is to be provisioned for the node.
};

struct VolumeAllocation final : Allocation::Part {
  void WriteJson(const ObjectMeta& pod, JsonWriter& json) const override;
  std::string Describe() const override;
  bool NeedsPreBind() const override { return true; }

  std::vector<AssumedVolume> volumes;
};

// The volumes that placed pods have been given, and that the API server may not show as theirs yet.
class VolumeAssumeCache final : public PlacementListener {
 public:
  struct Assumption {
    std::string volume_name;  // Empty where a volume is to be provisioned for `node`.
    NodeId node{};
    int32_t holders = 0;  // Pods may share a claim.
  };

  explicit VolumeAssumeCache(const Cluster& cluster) : cluster_(cluster) {}

  const Assumption* For(std::string_view claim_key) const { return FindOrNull(by_claim_, claim_key); }
  bool IsTaken(std::string_view volume_name) const { return taken_.contains(volume_name); }

  void OnPlacement(PodId pod, NodeId node, int32_t delta) override;

 private:
  const Cluster& cluster_;
  FlatMap<std::string, Assumption> by_claim_;
  FlatSet<std::string> taken_;
};

}  // namespace stowage
