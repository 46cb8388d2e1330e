#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/version.h"

namespace stowage {

// All that differs between the versions of kube-scheduler, and between its feature gates. One table, in features.cc,
// says which version has which. Code tests a feature, never a version.
struct Features {
  Features() : Features(KubernetesVersion(), VersionSource::kDefault) {}
  // The defaults of a version from kOldestVersion to kNewestVersion.
  Features(KubernetesVersion of, VersionSource source);

  // Reads "Name=true,Other=false", as --feature-gates takes it, and returns warnings.
  [[nodiscard]] Result<std::vector<std::string>> SetGates(std::string_view gates);
  // Gives the gates the defaults of an older version, as --emulated-version does. Call it before SetGates.
  void Emulate(KubernetesVersion older);

  // These two are for telling the user.
  KubernetesVersion version;
  VersionSource version_source;

  // Requests.
  bool sidecar_containers = false;
  bool scores_placed_sidecars = false;  // A bound pod's sidecars count toward NodeResourcesFit's score.
  bool sidecars_hold_host_ports = false;
  bool pod_level_resources = false;
  bool in_place_pod_vertical_scaling = false;
  bool in_place_pod_level_resources_vertical_scaling = false;
  bool resizes_compare_totals = false;  // And not each container's amounts.
  bool in_place_pod_vertical_scaling_scheduler_preemption = false;

  // Filters and scores.
  bool balance_skips_pods_without_requests = false;
  bool balance_scores_the_change = false;
  bool match_label_keys_in_pod_affinity = false;
  bool match_label_keys_in_pod_topology_spread = false;
  bool node_inclusion_policy_in_pod_topology_spread = false;
  bool taint_toleration_comparison_operators = false;
  bool scores_image_volumes = false;
  bool image_volumes_raise_full_score = false;
  bool node_declared_features = false;
  bool nodes_declare_bind_mount_options = false;

  // Volumes.
  bool volume_attributes_class = false;
  bool counts_volume_attachments = false;
  bool volume_limits_only_in_csi_nodes = false;  // And no longer in a Node's allocatable.
  bool volume_limit_scaling = false;
  bool drivers_opt_in_to_being_required = false;  // Before this, volume_limit_scaling required every CSIDriver.
  bool volume_capacity_priority = false;
  bool storage_capacity_scoring = false;

  // Preemption and binding.
  bool compares_victims_by_priority = false;  // And not with those that break a budget first.
  bool preemption_skips_small_nodes = false;  // Those with less allocatable than the pod requests.
  bool requeues_waiting_victims = false;      // A victim that still waits for its volumes is not deleted.
  bool nominated_node_name_for_expectation = false;

  // Messages.
  bool counts_nodes_ruled_out_by_name = false;
  bool rewords_volume_node_conflict = false;
  bool rewords_read_write_once_pod_conflict = false;
  bool hides_untolerated_taints = false;
  bool hides_missing_node_features = false;
  bool reports_successful_preemption = false;

  // Dynamic resource allocation.
  bool dra_device_taint_rules = false;
  bool dra_consumable_capacity = false;
  bool dra_extended_resource = false;
  bool dra_device_binding_conditions = false;
  bool dra_skips_incomplete_pools = false;
  bool dra_scores_choices = false;  // Those of firstAvailable.
  bool dra_init_containers_reuse_devices = false;
  bool dra_serves_resources_listed_as_zero = false;  // In a node's allocatable.
  bool dra_quota_counts_extended_resources = false;  // A claim's devices count as those that its class serves.

  // Upstream's gangs.
  bool gang_members_share_priority = false;

  // Names that a config may have.
  bool config_has_dynamic_resources_filter_timeout = false;
  bool config_has_dynamic_resources_binding_timeout = false;
  bool config_has_node_declared_features = false;
  bool config_has_gang_scheduling = false;
  bool config_has_placements = false;  // placementGenerate, placementScore, and their two plugins.
  bool config_has_pod_group_post_filter = false;
  bool config_has_deferred_pod_scheduling = false;

  // Not Kubernetes'. Conditions would make a pod several times larger, so they are kept only for a policy that reads
  // them.
  bool keeps_pod_conditions = false;
};

}  // namespace stowage
