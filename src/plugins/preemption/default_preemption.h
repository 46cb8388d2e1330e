#pragma once

#include "framework/registry.h"
#include "plugins/preemption/potential_victims.h"

namespace stowage {

// Finds the node where evicting pods of lower priority makes room at the least cost, by upstream's rules, over every
// node. Where only resources are short, sums decide and nothing is tried. Other nodes go through a Trial, unless the
// sums already show that they cannot beat the best so far.
class DefaultPreemption final : public Plugin, public PostFilterPlugin {
 public:
  static constexpr std::string_view kName = "DefaultPreemption";
  static PluginInputs Inputs();

  explicit DefaultPreemption(const PluginContext& context);

  std::optional<Preemption> PostFilter(const PreemptionRequest& request, Cluster& cluster,
                                       Framework& framework) override;

 private:
  PotentialVictimsCache cache_;
};

}  // namespace stowage
