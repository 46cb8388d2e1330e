#include "base/flat_map.h"
#include "decode/common.h"
#include "decode/kinds.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

constexpr int32_t kHighestPort = 65535;

std::vector<HostPort> DecodeHostPorts(Field ports, bool host_network) {
  std::vector<HostPort> held;
  for (const Field port : ports.Items()) {
    const int32_t inner = port["containerPort"].Int32(0, kHighestPort).value_or(0);
    int32_t number = port["hostPort"].Int32(0, kHighestPort).value_or(0);
    if (number == 0 && host_network) number = inner;
    if (number == 0) continue;
    port["protocol"].OneOf({"TCP", "UDP", "SCTP"});
    const std::string_view ip = port["hostIP"].Text();
    held.push_back({number, port["protocol"].String("TCP"), std::string(ip == "0.0.0.0" ? "" : ip)});
  }
  return held;
}

Container DecodeContainer(Field field, bool host_network) {
  const Field resources = field["resources"];
  Container container{.name = field["name"].String(),
                      .image = field["image"].String(),
                      .requests = DecodeResources(resources["requests"]),
                      .limits = DecodeResources(resources["limits"]),
                      .host_ports = DecodeHostPorts(field["ports"], host_network),
                      .sidecar = field["restartPolicy"].OneOf({"Always", "OnFailure", "Never"}) == 0U};
  container.requests.FillFrom(container.limits);
  return container;
}

bool RequestsTooManyResources(const PodSpec& spec) {
  FlatSet<std::string_view> names;
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const Container& container : *containers) {
      for (const auto& [name, quantity] : container.requests) {
        if (name != kCpu && name != kMemory) names.insert(name);
      }
    }
  }
  return names.size() > limits::kResources;
}

void KeepOnlyCpuAndMemory(PodSpec& spec) {
  for (auto* containers : {&spec.containers, &spec.init_containers}) {
    for (Container& container : *containers) {
      const ResourceList all = std::exchange(container.requests, {});
      for (const std::string_view name : {kCpu, kMemory}) {
        if (all.Has(name)) container.requests[name] = *all.Find(name);
      }
    }
  }
}

// With pod-level limits and no request, the server asks for the containers' sum, or else for the limit.
void DefaultPodLevelRequests(PodSpec& spec) {
  if (spec.pod_limits.empty()) return;
  PodSpec containers_only{.containers = spec.containers, .init_containers = spec.init_containers};
  for (const auto& [name, quantity] : PodRequests(containers_only)) {
    if ((name == kCpu || name == kMemory) && !spec.pod_requests.Has(name)) spec.pod_requests[name] = quantity;
  }
  spec.pod_requests.FillFrom(spec.pod_limits);
}

AffinityTerm DecodeAffinityTerm(Field field, AffinityTerm::Kind kind, std::string_view ns) {
  AffinityTerm term{.kind = kind,
                    .pods = {.labels = DecodeSelector(field["labelSelector"]),
                             .namespaces = field["namespaces"].Strings(),
                             .namespace_labels = DecodeSelector(field["namespaceSelector"])},
                    .topology_key = field["topologyKey"].Required().String(),
                    .match_label_keys = field["matchLabelKeys"].Strings(),
                    .mismatch_label_keys = field["mismatchLabelKeys"].Strings()};
  if (term.pods.namespaces.empty() && term.pods.namespace_labels.selects_nothing) term.pods.namespaces.emplace_back(ns);
  return term;
}

void DecodePodAffinity(Field group, bool anti, std::string_view ns, std::vector<AffinityTerm>& terms) {
  using Kind = AffinityTerm::Kind;
  for (const Field term : group["requiredDuringSchedulingIgnoredDuringExecution"].Items()) {
    terms.push_back(DecodeAffinityTerm(term, anti ? Kind::kRequiredAnti : Kind::kRequired, ns));
  }
  for (const Field weighted : group["preferredDuringSchedulingIgnoredDuringExecution"].Items()) {
    terms.push_back(
        DecodeAffinityTerm(weighted["podAffinityTerm"], anti ? Kind::kPreferredAnti : Kind::kPreferred, ns));
    terms.back().weight = weighted["weight"].Required().Int32(1, 100).value_or(1);
  }
}

void DecodePodVolumes(Field volumes, bool may_be_replaced, PodSpec& spec) {
  for (const Field volume : volumes.Items()) {
    const std::string_view name = volume["name"].Text();
    if (const Field claim = volume["persistentVolumeClaim"]) {
      if (may_be_replaced && claim["claimName"].Text().empty()) continue;
      spec.claims.push_back(claim["claimName"].Required().String());
    } else if (const Field ephemeral = volume["ephemeral"]) {
      spec.ephemeral_volumes.push_back({std::string(name), DecodeClaimSpec(ephemeral["volumeClaimTemplate"])});
    } else if (volume["emptyDir"] || volume["hostPath"]) {
      spec.has_local_storage = true;
    } else if (volume["projected"] || volume["configMap"] || volume["secret"] || volume["csi"]) {
      continue;  // An inline CSI volume is not attached, so it counts toward no limit.
    } else if (const Field image = volume["image"]) {
      spec.volume_images.push_back(image["reference"].String());
    } else if (std::optional<Disk> disk = DecodeDisk(volume)) {
      spec.disks.push_back(std::move(*disk));
    }
  }
}

PodResourceClaim DecodePodResourceClaim(Field field) {
  PodResourceClaim entry{.name = field["name"].String(),
                         .template_name = field["resourceClaimTemplateName"].String(),
                         .claim_name = field["resourceClaimName"].String()};
  if (entry.claim_name.empty()) entry.source = PodResourceClaim::Source::kTemplate;
  // Older snapshots have only an empty object for each entry.
  if (!entry.claim_name.empty() || !entry.template_name.empty()) field["name"].Required();
  if (!entry.claim_name.empty() && !entry.template_name.empty())
    field.Reject("has resourceClaimName and resourceClaimTemplateName; keep one");
  return entry;
}

// Whether an item of `list` has `key`. It counts nothing as read, so that a snapshot keeps only the lists that matter.
bool AnyItemHas(Field list, std::string_view key, std::string_view text = {}) {
  for (const Field item : list.Peek()) {
    for (const Field member : item.Peek()) {
      if (member.key() == key && (text.empty() ? !member.Peek().empty() : member.Text() == text)) return true;
    }
  }
  return false;
}

NodeFeatures DecodeRequiredNodeFeatures(Field spec, bool host_network) {
  NodeFeatures required;
  if (host_network && !spec["hostUsers"].Bool(true)) required.Add(NodeFeature::kHostNetworkInUserNamespace);
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Field container : spec[list].Peek()) {
      for (const Field member : container.Peek()) {
        if (member.key() == "restartPolicyRules" && AnyItemHas(member, "action", "RestartAllContainers")) {
          required.Add(NodeFeature::kRestartAllContainers);
          member.Accept();
        } else if (member.key() == "volumeMounts" && AnyItemHas(member, "bindMountOptions")) {
          required.Add(NodeFeature::kBindMountOptions);
          member.Accept();
        }
      }
    }
  }
  return required;
}

std::string DecodeWorkloadRef(Field ref) {
  if (!ref) return {};
  return fmt::format("{}/{}/{}", ref["name"].Required().Text(), ref["podGroup"].Required().Text(),
                     ref["podGroupReplicaKey"].Text());
}

Tolerations WithDefaultTolerations(Tolerations tolerations) {
  for (const std::string& key : {std::string(kNotReadyTaint), std::string(kUnreachableTaint)}) {
    if (!Tolerates(tolerations, {.key = key, .effect = TaintEffect::kNoExecute})) {
      tolerations.push_back(
          {.key = key, .any_value = true, .effect = TaintEffect::kNoExecute, .seconds = kDefaultTolerationSeconds});
    }
  }
  return tolerations;
}

}  // namespace

void AddDefaultTolerations(PodSpec& spec) {
  static const Shared<Tolerations> only_defaults = WithDefaultTolerations({});
  spec.tolerations = spec.tolerations->empty() ? only_defaults : WithDefaultTolerations(*spec.tolerations);
}

PodSpec DecodePodSpec(Field field, std::string_view ns, bool has_claim_templates) {
  const bool host_network = field["hostNetwork"].Bool();
  const auto decode_container = [&](Field container) { return DecodeContainer(container, host_network); };
  const Field affinity = field["affinity"];
  NodeConstraints node_constraints = DecodeNodeAffinity(affinity["nodeAffinity"]);
  node_constraints.selector = Selector::Of(DecodeLabels(field["nodeSelector"]));

  PodSpec spec{
      .scheduler_name = field["schedulerName"].String(kDefaultSchedulerName),
      .priority = field["priority"].Int32(),
      .priority_class = field["priorityClassName"].String(),
      .never_preempts = field["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"}) == 1U,
      .runtime_class = field["runtimeClassName"].String(),
      .containers = DecodeEach(field["containers"].Required(), decode_container),
      .init_containers = DecodeEach(field["initContainers"], decode_container),
      .pod_requests = DecodeResources(field["resources"]["requests"]),
      .pod_limits = DecodeResources(field["resources"]["limits"]),
      .overhead = DecodeResources(field["overhead"]),
      .spread = DecodeEach(field["topologySpreadConstraints"], DecodeSpreadConstraint),
      .gates = DecodeEach(field["schedulingGates"], [](Field gate) { return gate["name"].Required().String(); }),
      .scheduling_group = field["schedulingGroup"]["podGroupName"].String(),
      .workload_ref = DecodeWorkloadRef(field["workloadRef"]),
      .resource_claims = DecodeEach(field["resourceClaims"], DecodePodResourceClaim),
      .grace_period_seconds = field["terminationGracePeriodSeconds"].Int().value_or(30),
      .has_deadline = field["activeDeadlineSeconds"].Int().has_value()};
  if (node_constraints != NodeConstraints()) spec.node_constraints = std::move(node_constraints);
  if (Tolerations tolerations = DecodeTolerations(field["tolerations"]); !tolerations.empty()) {
    spec.tolerations = std::move(tolerations);
  }
  DecodePodAffinity(affinity["podAffinity"], false, ns, spec.affinity);
  DecodePodAffinity(affinity["podAntiAffinity"], true, ns, spec.affinity);
  DecodePodVolumes(field["volumes"], has_claim_templates, spec);
  if (RequestsTooManyResources(spec)) {
    field.Reject("its containers request over {} resources, which is the limit", limits::kResources);
    KeepOnlyCpuAndMemory(spec);
  }
  spec.required_node_features = DecodeRequiredNodeFeatures(field, host_network);
  DefaultPodLevelRequests(spec);
  return spec;
}

}  // namespace stowage
