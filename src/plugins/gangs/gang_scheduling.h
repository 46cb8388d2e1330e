#pragma once

#include "framework/registry.h"
#include "gangs/groups.h"

namespace stowage {

// Has the groups of every dialect read and watched, and keeps a member in the domain that its gang requires.
// The decision for a gang as a whole is no plugin's: see schedule/gangs/.
class GangScheduling final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "GangScheduling";
  static PluginInputs Inputs();

  explicit GangScheduling(const PluginContext& context) : cluster_(context.cluster) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return GroupWithDomain(pod) ? PlacementScope::kAnyNode : PlacementScope::kNone;
  }
  // A nominee may never come, so it fixes no domain.
  bool DependsOn(const PodClass& /*pod*/, const PodClass& /*other*/) override { return false; }
  std::vector<std::string> TakeWarnings() override;

 private:
  // Null unless its group requires a topology, or has a parent that may.
  GroupPtr GroupWithDomain(const PodClass& pod) const;

  const Cluster& cluster_;
  NodeMask domain_;  // Kept for its memory.
};

// Lets a config for scheduler-plugins or Koordinator load. Gangs are scheduled whole with or without it.
class Coscheduling final : public Plugin, public QueueSortPlugin {
 public:
  static constexpr std::string_view kName = "Coscheduling";

  // Its args say how long reserved members wait for the rest, and none ever does.
  explicit Coscheduling(const PluginContext& context) { context.args.Accept(); }

  int64_t SortKey(const PodClass& pod) const override { return pod.priority; }
};

}  // namespace stowage
