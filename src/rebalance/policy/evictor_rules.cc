#include <array>

#include "base/text.h"
#include "decode/common.h"
#include "rebalance/policy/evictor.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {
namespace {

struct ProtectionSwitch {
  std::string_view name;
  std::string_view old_flag;  // Flips the default. Empty where there never was one.
  bool EvictorRules::* member;
};

constexpr std::array<ProtectionSwitch, 4> kOnByDefault = {{
    {"PodsWithLocalStorage", "evictLocalStoragePods", &EvictorRules::protects_local_storage},
    {"DaemonSetPods", "evictDaemonSetPods", &EvictorRules::protects_daemon_sets},
    {"SystemCriticalPods", "evictSystemCriticalPods", &EvictorRules::protects_critical},
    {"FailedBarePods", "evictFailedBarePods", &EvictorRules::protects_failed_bare},
}};

constexpr std::array<ProtectionSwitch, 3> kOffByDefault = {{
    {"PodsWithPVC", "ignorePvcPods", &EvictorRules::protects_claims},
    {"PodsWithoutPDB", "ignorePodsWithoutPDB", &EvictorRules::protects_unbudgeted},
    {"PodsWithResourceClaims", "", &EvictorRules::protects_resource_claims},
}};

// Gives `value` to the protections that `list` or an old flag names.
void FlipProtections(Field args, Field list, std::span<const ProtectionSwitch> switches, bool value, bool has_lists,
                     EvictorRules& rules) {
  std::vector<std::string_view> names;
  for (const ProtectionSwitch& each : switches) names.push_back(each.name);
  for (const Field item : list.Items()) {
    const std::optional<size_t> index = item.Required().OneOf(names);
    if (index && std::exchange(rules.*switches[*index].member, value) == value) item.Reject("comes twice; keep one");
  }
  for (const ProtectionSwitch& each : switches) {
    if (each.old_flag.empty() || !args[each.old_flag].Bool()) continue;
    if (has_lists) {
      args[each.old_flag].Reject("cannot stand beside podProtections; list {} under {} instead", each.name, list.key());
    }
    rules.*each.member = value;
  }
}

void DecodeProtections(Field args, EvictorRules& rules) {
  const Field disabled = args["podProtections"]["defaultDisabled"];
  const Field enabled = args["podProtections"]["extraEnabled"];
  const bool has_lists = !disabled.Items().empty() || !enabled.Items().empty();
  FlipProtections(args, disabled, kOnByDefault, false, has_lists, rules);
  FlipProtections(args, enabled, kOffByDefault, true, has_lists, rules);
  rules.protected_storage_classes =
      DecodeEach(args["podProtections"]["config"]["PodsWithPVC"]["protectedStorageClasses"],
                 [](Field each) { return each["name"].Required().String(); });
}

}  // namespace

EvictorRules DecodeEvictorRules(Field args) {
  constexpr int32_t kCritical = EvictorRules::kSystemCriticalPriority;
  const Field threshold = args["priorityThreshold"];
  EvictorRules rules{.priority_threshold = threshold["value"].Int32(INT32_MIN, kCritical).value_or(kCritical),
                     .priority_class = threshold["name"].String(),
                     .obeys_no_eviction = args["noEvictionPolicy"].OneOf({"Preferred", "Mandatory"}) == 1U,
                     .pods = DecodeOptionalSelector(args["labelSelector"]),
                     .namespaces = DecodeOptionalSelector(args["namespaceLabelSelector"]),
                     .min_replicas = args["minReplicas"].Int(0).value_or(0),
                     .min_age = args["minPodAge"].AsDuration(),
                     .node_fit = args["nodeFit"].Bool(),
                     .fit_nodes = DecodeSelectorText(args["nodeSelector"])};
  if (threshold["value"] && !rules.priority_class.empty()) threshold.Reject("has both value and name; keep one");
  DecodeProtections(args, rules);
  return rules;
}

}  // namespace stowage
