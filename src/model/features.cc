#include "model/features.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace stowage {
namespace {

struct FeatureGate {
  std::string_view name;
  bool Features::* feature = nullptr;  // Null for a gate that changes only when kube-scheduler does things.
};

constexpr FeatureGate kGates[] = {
    {"InPlacePodVerticalScaling", &Features::in_place_pod_vertical_scaling},
    {"MatchLabelKeysInPodTopologySpread", &Features::match_label_keys_in_pod_topology_spread},
    {"PodLevelResources", &Features::pod_level_resources},
    {"SchedulerAsyncAPICalls"},
    {"SchedulerAsyncPreemption"},
    {"SchedulerPopFromBackoffQ"},
    {"SchedulerQueueingHints"},
};

}  // namespace

Result<> Features::SetGates(std::string_view gates) {
  std::vector<std::string_view> names;
  for (const FeatureGate& gate : kGates) names.push_back(gate.name);
  for (const std::string_view setting : Split(gates, ",")) {
    if (Trim(setting).empty()) continue;
    const std::vector<std::string_view> parts = Split(setting, "=");
    const std::string_view name = Trim(parts[0]);
    const std::string_view value = parts.size() == 2 ? Trim(parts[1]) : "";
    const auto* gate = std::ranges::find(kGates, name, &FeatureGate::name);
    if (gate == std::end(kGates)) {
      return Fail("Stowage cannot follow the gate \"{}\"{} It knows {}", name, Suggest(name, names, "."),
                  Join(names, ", "));
    }
    if (value != "true" && value != "false")
      return Fail("\"{}\" sets no value; write {}=true or {}=false", setting, name, name);
    if (gate->feature) this->*gate->feature = value == "true";
  }
  return {};
}

}  // namespace stowage
