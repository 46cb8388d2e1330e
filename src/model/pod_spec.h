#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shared.h"
#include "model/node_features.h"
#include "model/resources.h"
#include "model/selector.h"
#include "model/taint.h"

namespace stowage {

inline constexpr std::string_view kDefaultSchedulerName = "default-scheduler";

struct HostPort {
  int32_t port = 0;
  std::string protocol;
  std::string ip;  // Empty for every address.

  bool operator==(const HostPort&) const = default;
};

struct Container {
  std::string name;
  std::string image;
  ResourceList requests;
  ResourceList limits;
  std::optional<ResourceList> resizing;  // What it holds while a resize in place is unfinished.
  std::vector<HostPort> host_ports;
  bool sidecar = false;  // An init container that keeps running.

  const ResourceList& Holds() const { return resizing ? *resizing : requests; }
  bool operator==(const Container&) const = default;
};

// What a pod as a whole holds while a resize in place is unfinished.
struct Resize {
  // Each container's requests, init containers first: as the spec asks, as allocated and as in force. The pod holds the
  // largest of these totals. Where there are none, it holds the total of what each container does.
  std::vector<std::vector<ResourceList>> stages;
  std::optional<ResourceList> pod_requests;  // In place of the spec's.

  bool operator==(const Resize&) const = default;
};

uint64_t HashOf(const Resize& resize);

struct PreferredSchedulingTerm {
  int32_t weight = 0;
  NodeSelectorTerm term;

  bool operator==(const PreferredSchedulingTerm&) const = default;
};

// Which nodes a pod asks for: its nodeSelector and its node affinity.
struct NodeConstraints {
  Selector selector;
  std::optional<NodeSelectorTerms> required;
  std::vector<PreferredSchedulingTerm> preferred;

  bool RestrictsNodes() const { return required || !selector.SelectsEverything(); }
  bool Allows(const ObjectMeta& node) const {
    return selector.Matches(node.labels) && (!required || MatchesAny(*required, node));
  }
  bool operator==(const NodeConstraints&) const = default;
};

uint64_t HashOf(const NodeConstraints& rules);

// One term of pod affinity or anti-affinity.
struct AffinityTerm {
  enum class Kind { kRequired, kRequiredAnti, kPreferred, kPreferredAnti };

  Kind kind = Kind::kRequired;
  PodSelector pods;  // Names the pod's own namespace where the term names none.
  std::string topology_key;
  int32_t weight = 0;  // Of a preferred term.
  // Admission merges these into `pods`.
  std::vector<std::string> match_label_keys;
  std::vector<std::string> mismatch_label_keys;

  bool operator==(const AffinityTerm&) const = default;
};

uint64_t HashOf(const AffinityTerm& term);

struct SpreadConstraint {
  int32_t max_skew = 1;
  std::string topology_key;
  bool hard = true;  // DoNotSchedule.
  Selector selector;
  int32_t min_domains = 1;
  bool honors_node_affinity = true;
  bool honors_taints = false;
  std::vector<std::string> match_label_keys;

  // The selector with the pod's own values for `match_label_keys`.
  Selector SelectorFor(const Labels& pod_labels) const;
  bool operator==(const SpreadConstraint&) const = default;
};

// A disk that a pod or a volume names directly.
struct Disk {
  std::string driver;  // The CSI driver that serves it, in-tree plugins translated.
  std::string id;
  bool shareable = false;             // Whether another pod on the node may mount it too, if that pod also says so.
  std::vector<std::string> monitors;  // Of a Ceph image, which is the same only within one Ceph cluster.

  bool operator==(const Disk&) const = default;
};

struct ClaimSpec {
  std::optional<std::string> storage_class;  // Absent asks for the default class.
  std::vector<std::string> access_modes;
  int64_t bytes = 0;
  bool block = false;
  Selector selector;
  std::string volume_name;
  std::string attributes_class;

  bool operator==(const ClaimSpec&) const = default;
};

// A claim that a controller makes for each pod.
struct ClaimTemplate {
  std::string name;
  ClaimSpec spec;

  // An ephemeral volume and a StatefulSet put the two names in opposite orders.
  std::string EphemeralName(std::string_view pod_name) const { return std::string(pod_name) + "-" + name; }
  std::string StatefulName(std::string_view pod_name) const { return name + "-" + std::string(pod_name); }
  bool operator==(const ClaimTemplate&) const = default;
};

// An entry of spec.resourceClaims with what the pod's status says of it, or the claim for its extended resources.
struct PodResourceClaim {
  enum class Source { kNamed, kTemplate, kExtendedResources };

  Source source = Source::kNamed;
  std::string name;
  std::string template_name;
  std::string claim_name;    // Of a template's claim, empty until it has been made.
  bool is_unneeded = false;  // The status says that no claim will be made.

  // The claim for extended resources is made anew by each attempt.
  bool IsNeededToSchedule() const { return source != Source::kExtendedResources && !is_unneeded; }
  bool operator==(const PodResourceClaim&) const = default;
};

// What scheduling and eviction read of a pod's spec. The node is not here, so that replicas share one spec.
struct PodSpec {
  std::string scheduler_name{kDefaultSchedulerName};
  std::optional<int32_t> priority;
  std::string priority_class;
  bool never_preempts = false;
  std::string runtime_class;
  std::string pinned_node;  // The nodeName of a workload's template.

  std::vector<Container> containers;
  std::vector<Container> init_containers;
  ResourceList pod_requests;  // spec.resources
  ResourceList pod_limits;
  ResourceList overhead;
  Shared<Resize> resize;

  Shared<NodeConstraints> node_constraints;
  Shared<Tolerations> tolerations;
  std::vector<AffinityTerm> affinity;
  std::vector<SpreadConstraint> spread;
  std::vector<std::string> gates;
  std::string scheduling_group;  // The name of its PodGroup.
  int32_t job_gang_minimum = 0;  // Stands in for the PodGroup that the Job controller makes for a new Job.
  std::string workload_ref;      // Its group in Kubernetes 1.35: "workload/podGroup/podGroupReplicaKey".

  std::vector<std::string> claims;  // PersistentVolumeClaims, those of ephemeral volumes included.
  std::vector<ClaimTemplate> ephemeral_volumes;
  std::string claim_owner_uid;  // Of a stored pod with claims that were made for it: its own, which they must name.
  std::vector<Disk> disks;
  std::vector<std::string> volume_images;
  NodeFeatures required_node_features;
  bool has_local_storage = false;  // An emptyDir or hostPath volume.
  std::vector<PodResourceClaim> resource_claims;
  int64_t grace_period_seconds = 30;
  bool has_deadline = false;  // activeDeadlineSeconds
  std::string fault;  // What could not be read of a stored pod or template. Such a pod holds room, but is never placed.

  // Those that matter to scheduling.
  bool HasVolumes() const { return !claims.empty() || !disks.empty(); }
  // Adds the claims that the ephemeral volumes of a pod with this name get.
  void ClaimEphemeralVolumes(std::string_view pod_name);
  // In its spec, and not only for extended resources.
  bool HasResourceClaims() const;
  // Leaves it as it was before any ResourceClaim was made for it.
  void ForgetGeneratedClaims();
  // The one node that it is meant for, as a DaemonSet's pod is. Empty if there is none.
  std::string_view TargetNode() const;
  // Whether it holds anything but what it asks for.
  bool IsResizing() const;
  // Leaves it holding what it asks for.
  void ForgetResize();
  // The ports held for as long as the pod runs.
  std::vector<HostPort> HostPorts() const;
  bool operator==(const PodSpec&) const = default;
};

uint64_t HashOf(const PodSpec& spec);

struct RequestOptions {
  const ResourceList* container_defaults = nullptr;  // Stands in for requests that a container leaves out.
  bool pod_level = true;                             // Whether spec.resources overrides the containers' sum.
};

// The most that the pod needs at any time in its life, overhead included.
ResourceList PodRequests(const PodSpec& spec, RequestOptions options = {});

}  // namespace stowage
