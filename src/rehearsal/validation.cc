#include "rehearsal/validation.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string_view>

#include "base/text.h"

namespace stowage {
namespace {

std::optional<std::string> WhyNotServed(TypeName type, const KindInfo* kind) {
  constexpr std::string_view kRemoved[] = {"extensions/v1beta1",
                                           "apps/v1beta1",
                                           "apps/v1beta2",
                                           "batch/v1beta1",
                                           "policy/v1beta1",
                                           "autoscaling/v2beta1",
                                           "autoscaling/v2beta2",
                                           "apiextensions.k8s.io/v1beta1",
                                           "rbac.authorization.k8s.io/v1beta1"};
  if (type.api_version.empty()) return std::nullopt;
  const bool is_built_in =
      kind && (kind->kind == "CronJob" || std::ranges::count(BuiltInKinds(), kind->kind, &KindInfo::kind) > 0);
  if (is_built_in && !kind->older && kind->api_version.ends_with("v1") && type.api_version != kind->api_version)
    return fmt::format("{} has no {}; write apiVersion: {}", type.api_version, type.kind, kind->api_version);
  if (Contains(kRemoved, type.api_version) ||
      (type.api_version == "networking.k8s.io/v1beta1" && type.kind.starts_with("Ingress"))) {
    return fmt::format("{} no longer has {}", type.api_version, type.kind);
  }
  return std::nullopt;
}

std::optional<std::string> WhyContainersAreInvalid(Field pod) {
  std::set<std::string_view> claims;
  for (const Field claim : pod["resourceClaims"].Items()) {
    if (const std::string_view name = claim["name"].Text(); !name.empty() && !claims.insert(name).second)
      return fmt::format("two resourceClaims are called {}", name);
  }
  std::set<std::string_view> names;
  for (const Field list : {pod["initContainers"], pod["containers"]}) {
    for (const Field container : list.Items()) {
      const std::string_view name = container["name"].Text();
      if (name.empty()) return "each container needs a name";
      if (!names.insert(name).second) return fmt::format("two containers are called {}", name);
      for (const Field claim : container["resources"]["claims"].Items()) {
        if (const std::string_view used = claim["name"].Text(); !claims.contains(used))
          return fmt::format("container {} uses the claim {}, which is not in the pod's resourceClaims", name, used);
      }
    }
  }
  return std::nullopt;
}

// The reader takes the form of every version under any of them.
std::optional<std::string> WhyDeviceRequestsAreInvalid(Field spec, std::string_view api_version) {
  const bool is_flat = api_version.ends_with("/v1beta1");
  const auto counts_all = [](Field choice) {
    return choice["allocationMode"].Text() == "All" && choice["count"].Int().value_or(0) != 0;
  };
  for (const Field request : spec["devices"]["requests"].Items()) {
    const auto fault = [&](std::string_view text) {
      return fmt::format("request {}: {}", request["name"].Text(), text);
    };
    if (is_flat && request["exactly"]) return fault("v1beta1 has no exactly; put its fields in the request itself");
    if (!api_version.empty() && !is_flat && request["deviceClassName"])
      return fault("since v1beta2, deviceClassName and the fields beside it go under exactly");
    bool has_needless_count = counts_all(request) || counts_all(request["exactly"]);
    for (const Field choice : request["firstAvailable"].Items()) {
      if (choice["adminAccess"].Bool()) return fault("a choice of firstAvailable cannot have adminAccess");
      has_needless_count = has_needless_count || counts_all(choice);
    }
    if (has_needless_count) return fault("allocationMode: All takes no count");
  }
  return std::nullopt;
}

std::optional<std::string> WhyJobIsInvalid(Field spec) {
  const Field pod = spec["template"]["spec"];
  const std::string_view restart = pod["restartPolicy"].Text();
  if (restart != "Never" && restart != "OnFailure") return "a Job's template needs restartPolicy: Never or OnFailure";
  if (spec["podFailurePolicy"] && restart != "Never") return "a podFailurePolicy needs restartPolicy: Never";
  return WhyContainersAreInvalid(pod);
}

std::optional<std::string> WhyReplicatedIsInvalid(Field spec, std::string_view kind) {
  const Field selector = spec["selector"];
  if (kind != "ReplicationController" && selector["matchLabels"].Peek().empty() &&
      selector["matchExpressions"].Peek().empty()) {
    return "spec.selector is required; give it matchLabels";
  }
  const Field pod = spec["template"]["spec"];
  if (const std::string_view restart = pod["restartPolicy"].Text(); !restart.empty() && restart != "Always")
    return fmt::format("a {}'s restartPolicy must be Always", kind);
  if (pod["activeDeadlineSeconds"]) return fmt::format("a {}'s template may not have activeDeadlineSeconds", kind);
  return WhyContainersAreInvalid(pod);
}

bool HasAmounts(const ResourceList& stored, const ResourceList& wanted) {
  return std::ranges::all_of(wanted, [&](const auto& each) { return stored.Find(each.name) == each.quantity; });
}

bool HasContainers(const std::vector<Container>& stored, const std::vector<Container>& wanted) {
  return std::ranges::all_of(wanted, [&](const Container& each) {
    const auto same = std::ranges::find(stored, each.name, &Container::name);
    return same != stored.end() && HasAmounts(same->requests, each.requests) && HasAmounts(same->limits, each.limits);
  });
}

template <class List, class Key = std::identity>
bool HasEachOf(const List& stored, const List& wanted, Key key = {}) {
  return std::ranges::all_of(
      wanted, [&](const auto& each) { return std::ranges::count(stored, std::invoke(key, each), key) > 0; });
}

std::optional<std::string_view> ChangedPartOf(const Pod& stored, const PodSpec& wanted) {
  const PodSpec& has = *stored.spec;
  if (!HasContainers(has.containers, wanted.containers) || !HasContainers(has.init_containers, wanted.init_containers))
    return "containers";
  if (has.gates.empty()) {  // A pod that is still gated may narrow its nodes.
    const NodeConstraints& rules = *wanted.node_constraints;
    if (!HasEachOf(has.node_constraints->selector.requirements, rules.selector.requirements)) return "nodeSelector";
    if (rules.required && rules.required != has.node_constraints->required) return "affinity";
    if (!HasEachOf(has.node_constraints->preferred, rules.preferred)) return "affinity";
  }
  // The server writes matchLabelKeys into the selectors of these two, so those cannot be compared.
  if (!HasEachOf(has.affinity, wanted.affinity, &AffinityTerm::topology_key)) return "affinity";
  if (!HasEachOf(has.spread, wanted.spread, &SpreadConstraint::topology_key)) return "topologySpreadConstraints";
  if (!HasEachOf(has.claims, wanted.claims)) return "volumes";
  if (!HasEachOf(has.HostPorts(), wanted.HostPorts())) return "host ports";
  if (!wanted.priority_class.empty() && wanted.priority_class != has.priority_class) return "priorityClassName";
  if (!wanted.runtime_class.empty() && wanted.runtime_class != has.runtime_class) return "runtimeClassName";
  if (wanted.scheduler_name != kDefaultSchedulerName && wanted.scheduler_name != has.scheduler_name)
    return "schedulerName";
  if (!wanted.pinned_node.empty() && wanted.pinned_node != stored.node_name) return "nodeName";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> WhyManifestIsInvalid(Field object, TypeName type, const KindInfo* kind) {
  constexpr std::string_view kReplicated[] = {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet",
                                              "ReplicationController"};
  if (std::optional<std::string> fault = WhyNotServed(type, kind)) return fault;
  if (!kind) return std::nullopt;
  const Field spec = object["spec"];
  if (kind->kind == "Pod") return WhyContainersAreInvalid(spec);
  if (kind->kind == "ResourceClaim") return WhyDeviceRequestsAreInvalid(spec, type.api_version);
  if (kind->kind == "ResourceClaimTemplate") return WhyDeviceRequestsAreInvalid(spec["spec"], type.api_version);
  if (kind->kind == "Job") return WhyJobIsInvalid(spec);
  if (kind->kind == "CronJob")
    return spec["schedule"].Text().empty() ? "spec.schedule is required" : WhyJobIsInvalid(spec["jobTemplate"]["spec"]);
  return Contains(kReplicated, kind->kind) ? WhyReplicatedIsInvalid(spec, kind->kind) : std::nullopt;
}

std::optional<std::string> WhyPodCannotChange(const Pod& stored, const PodSpec& wanted) {
  const std::optional<std::string_view> part = ChangedPartOf(stored, wanted);
  return part ? std::optional(fmt::format("a pod's {} cannot be changed", *part)) : std::nullopt;
}

}  // namespace stowage
