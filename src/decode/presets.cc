#include "base/text.h"
#include "decode/scheduler_config.h"

namespace stowage {
namespace {

struct Preset {
  std::string_view name;
  std::string_view profiles;
};

constexpr Preset kPresets[] = {
    {"default", ""},
    {"packing", R"(
profiles:
- pluginConfig:
  - name: NodeResourcesFit
    args:
      scoringStrategy:
        type: MostAllocated
)"},
    // The other resource scores and the default spreading would pull against it. A pod's own preferences still count.
    {"gpu-packing", R"(
profiles:
- plugins:
    multiPoint:
      enabled:
      - {name: GpuPacking, weight: 2}
      - {name: DevicePacking, weight: 2}
    score:
      disabled:
      - name: NodeResourcesFit
      - name: NodeResourcesBalancedAllocation
  pluginConfig:
  - name: PodTopologySpread
    args:
      defaultingType: List
  - name: DynamicResources
    args:
      packDevices: true
)"},
};

}  // namespace

Result<SchedulerConfig> PresetConfig(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Preset& preset : kPresets) {
    names.push_back(preset.name);
    if (preset.name != name) continue;
    const std::string text = fmt::format(
        "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n{}", preset.profiles);
    return ReadSchedulerConfig(OpenMemory(text), fmt::format("preset {}", name));
  }
  return Fail("unknown preset \"{}\"{} Valid: {}", name, Suggest(name, names, "."), Join(names, ", "));
}

}  // namespace stowage
