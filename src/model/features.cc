#include "model/features.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/other_gates.h"

namespace stowage {
namespace {

constexpr int32_t kAlways = 0;
constexpr int32_t kNever = INT32_MAX;

// The numbers are minor versions.
struct FeatureRow {
  bool Features::* feature = nullptr;  // Null for a gate that no code reads.
  int32_t on = kNever;                 // On by default from this one.
  int32_t on_patch = 0;
  std::string_view gate;  // Empty for a change that came without a gate, and so has no stages.
  int32_t alpha = kAlways;
  int32_t beta = kNever;
  int32_t stable = kNever;
  int32_t locked = kNever;
  int32_t removed = kNever;

  bool IsOnIn(KubernetesVersion version) const { return version >= KubernetesVersion{1, on, on_patch}; }
  bool ExistsIn(KubernetesVersion version) const { return version.minor >= alpha && version.minor < removed; }
  // Stowage honours the fields of these gates wherever an object has them.
  bool IsHonouredWhenOff() const {
    return !feature || feature == &Features::dra_consumable_capacity || feature == &Features::dra_extended_resource ||
           feature == &Features::dra_device_taint_rules;
  }
  // The name that sets all the gates of its stage at once. Empty where there is none.
  std::string_view GroupIn(KubernetesVersion version) const {
    if (gate.empty() || !ExistsIn(version) || version.minor >= stable) return {};
    return version.minor >= beta ? "AllBeta" : "AllAlpha";
  }
};

using F = Features;

// clang-format off
constexpr FeatureRow kFeatures[] = {
    {&F::compares_victims_by_priority, 31, 3},

    {&F::scores_placed_sidecars, 32},
    {&F::counts_volume_attachments, 32},
    {&F::volume_limits_only_in_csi_nodes, 32},
    {&F::counts_nodes_ruled_out_by_name, 32},

    {&F::balance_skips_pods_without_requests, 33},
    {&F::rewords_volume_node_conflict, 33},

    {&F::sidecars_hold_host_ports, 34},
    {&F::preemption_skips_small_nodes, 34},
    {&F::rewords_read_write_once_pod_conflict, 34},
    {&F::config_has_dynamic_resources_filter_timeout, 34},
    {&F::hides_untolerated_taints, 34, 2},

    {&F::dra_skips_incomplete_pools, 35},
    {&F::dra_scores_choices, 35},
    {&F::dra_init_containers_reuse_devices, 35},
    {&F::dra_serves_resources_listed_as_zero, 35},
    {&F::dra_quota_counts_extended_resources, 35},
    {&F::config_has_dynamic_resources_binding_timeout, 35},
    {&F::config_has_node_declared_features, 35},
    {&F::config_has_gang_scheduling, 35},

    {&F::balance_scores_the_change, 36},
    {&F::scores_image_volumes, 36},
    {&F::requeues_waiting_victims, 36},
    {&F::hides_missing_node_features, 36},
    {&F::drivers_opt_in_to_being_required, 36},
    {&F::config_has_placements, 36},

    {&F::resizes_compare_totals, 37},
    {&F::image_volumes_raise_full_score, 37},
    {&F::nodes_declare_bind_mount_options, 37},
    {&F::reports_successful_preemption, 37},
    {&F::gang_members_share_priority, 37},
    {&F::config_has_pod_group_post_filter, 37},
    {&F::config_has_deferred_pod_scheduling, 37},

    // On from,    the gate,                                       alpha,   beta,    stable, locked, removed
    {&F::sidecar_containers,
     kAlways, 0, "SidecarContainers",                            kAlways, kAlways, 33,     33,     37},
    {&F::match_label_keys_in_pod_affinity,
     kAlways, 0, "MatchLabelKeysInPodAffinity",                  kAlways, kAlways, 33,     33},
    {&F::node_inclusion_policy_in_pod_topology_spread,
     kAlways, 0, "NodeInclusionPolicyInPodTopologySpread",       kAlways, kAlways, 33,     33},
    {&F::match_label_keys_in_pod_topology_spread,
     kAlways, 0, "MatchLabelKeysInPodTopologySpread",            kAlways, kAlways},
    {&F::in_place_pod_vertical_scaling,
     33,      0, "InPlacePodVerticalScaling",                    kAlways, 33,      35,     35},
    {&F::pod_level_resources,
     34,      0, "PodLevelResources",                            32,      34},
    {&F::volume_attributes_class,
     34,      0, "VolumeAttributesClass",                        kAlways, 31,      34,     36},
    {&F::nominated_node_name_for_expectation,
     35,      0, "NominatedNodeNameForExpectation",              34,      35},
    {&F::in_place_pod_level_resources_vertical_scaling,
     36,      0, "InPlacePodLevelResourcesVerticalScaling",      35,      36},
    {&F::node_declared_features,
     36,      0, "NodeDeclaredFeatures",                         35,      36,      37,     37},
    {&F::storage_capacity_scoring,
     37,      0, "StorageCapacityScoring",                       33,      37},
    {&F::volume_limit_scaling,
     37,      0, "VolumeLimitScaling",                           35,      37},
    {&F::volume_capacity_priority,
     kNever,  0, "VolumeCapacityPriority",                       kAlways, kNever,  kNever, kNever, 33},
    {&F::taint_toleration_comparison_operators,
     kNever,  0, "TaintTolerationComparisonOperators",           35},
    {&F::in_place_pod_vertical_scaling_scheduler_preemption,
     kNever,  0, "InPlacePodVerticalScalingSchedulerPreemption", 37},

    {nullptr,
     34,      0, "DynamicResourceAllocation",                    kAlways, 32,      34,     35},
    {nullptr,
     34,      0, "DRAAdminAccess",                               32,      34,      36},
    {nullptr,
     34,      0, "DRAPrioritizedList",                           33,      34,      36,     37},
    {nullptr,
     34,      0, "DRASchedulerFilterTimeout",                    34,      34},
    {nullptr,
     36,      0, "DRAPartitionableDevices",                      33,      36},
    {nullptr,
     36,      0, "DRADeviceTaints",                              33,      36},
    {&F::dra_consumable_capacity,
     36,      0, "DRAConsumableCapacity",                        34,      36},
    {&F::dra_extended_resource,
     36,      0, "DRAExtendedResource",                          34,      36},
    {&F::dra_device_binding_conditions,
     36,      0, "DRADeviceBindingConditions",                   34,      36},
    {&F::dra_device_taint_rules,
     37,      0, "DRADeviceTaintRules",                          35,      36},

    {nullptr,
     kNever,  0, "GenericWorkload",                              35,      37},
    {nullptr,
     kNever,  0, "GangScheduling",                               35,      kNever,  kNever, kNever, 37},
    {nullptr,
     kNever,  0, "TopologyAwareWorkloadScheduling",              36},
    {nullptr,
     kNever,  0, "CompositePodGroup",                            37},
};
// clang-format on

using GateSettings = std::map<std::string_view, bool>;

Result<GateSettings> ParseGateSettings(std::string_view gates) {
  constexpr std::string_view kComponent = "kube:";
  constexpr std::string_view kTrue[] = {"true", "True", "TRUE", "t", "T", "1"};
  constexpr std::string_view kFalse[] = {"false", "False", "FALSE", "f", "F", "0"};
  GateSettings settings;
  for (const std::string_view setting : Split(gates, ",")) {
    if (Trim(setting).empty()) continue;
    const std::vector<std::string_view> parts = Split(setting, "=");
    std::string_view name = Trim(parts[0]);
    if (name.starts_with(kComponent)) name.remove_prefix(kComponent.size());
    if (name.empty()) return Fail("\"{}\" names no gate; write NAME=true or NAME=false", setting);
    const std::string_view value = parts.size() == 2 ? Trim(parts[1]) : "";
    if (!Contains(kTrue, value) && !Contains(kFalse, value))
      return Fail("\"{}\" sets no value; write {}=true or {}=false", setting, name, name);
    settings[name] = Contains(kTrue, value);
  }
  return settings;
}

Error UnknownGate(std::string_view name) {
  std::vector<std::string_view> names(OtherGates().begin(), OtherGates().end());
  for (const FeatureRow& row : kFeatures) {
    if (!row.gate.empty()) names.push_back(row.gate);
  }
  return {fmt::format("Kubernetes 1.{} to {} has no gate \"{}\"{}", kOldestVersion.minor, kNewestVersion.ToString(),
                      name, Suggest(name, names, "; remove it"))};
}

}  // namespace

Features::Features(KubernetesVersion of, VersionSource source) : version(of), version_source(source) {
  for (const FeatureRow& row : kFeatures) {
    if (row.feature) this->*row.feature = row.IsOnIn(version);
  }
}

void Features::Emulate(KubernetesVersion older) {
  for (const FeatureRow& row : kFeatures) {
    if (row.feature && !row.gate.empty()) this->*row.feature = row.IsOnIn(older);
  }
}

Result<std::vector<std::string>> Features::SetGates(std::string_view gates) {
  STOWAGE_ASSIGN(const GateSettings settings, ParseGateSettings(gates));
  std::vector<std::string_view> unmodelled;
  for (const FeatureRow& row : kFeatures) {
    const auto named = settings.find(row.gate);
    const auto group = settings.find(row.GroupIn(version));
    if (row.feature && group != settings.end()) this->*row.feature = group->second;
    const bool is_turned_off =
        named != settings.end() ? !named->second : group != settings.end() && !group->second && row.IsOnIn(version);
    if (is_turned_off && row.IsHonouredWhenOff() && row.ExistsIn(version)) unmodelled.push_back(row.gate);
  }
  std::vector<std::string> warnings;
  if (!unmodelled.empty()) {
    warnings.push_back(fmt::format("turning off {} is not modelled; claims, devices and groups are honoured as written",
                                   Join(unmodelled, ", ")));
  }
  for (const auto& [name, is_on] : settings) {
    const auto* row = std::ranges::find(kFeatures, name, &FeatureRow::gate);
    if (row == std::end(kFeatures)) {
      if (!Contains(OtherGates(), name)) return Fail(UnknownGate(name));
      if (IsUnfollowedGate(name) && is_on)
        warnings.push_back(fmt::format("Stowage does not follow the gate {}, which can change an answer", name));
      continue;
    }
    if (is_on == (row->feature ? this->*row->feature : row->IsOnIn(version))) continue;
    if (version.minor >= row->locked && is_on != row->IsOnIn(version))
      return Fail("{} is locked to {} from Kubernetes 1.{}; remove it", name, !is_on, row->locked);
    if (!row->ExistsIn(version)) {
      const std::string fault = fmt::format("Kubernetes {} has no gate {}, which {} 1.{}", version.ToString(), name,
                                            version.minor < row->alpha ? "came in" : "went in",
                                            version.minor < row->alpha ? row->alpha : row->removed);
      // A version that was found may not be the scheduler's: kubelets lag, and servers are upgraded one by one.
      if (version_source == VersionSource::kUser) return Fail("{}; remove it, or name another version", fault);
      warnings.push_back(fault + "; it is followed all the same");
    }
    if (row->feature) this->*row->feature = is_on;
  }
  return warnings;
}

}  // namespace stowage
