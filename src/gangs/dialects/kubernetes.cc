// Kubernetes' own groups: the Workload of 1.35, the PodGroup from 1.36, and the CompositePodGroup of 1.37.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

// The minimum of a policy. The basic one has none.
int32_t DecodePolicy(Field policy, std::string_view count) {
  const Field gang = policy["gang"];
  if (static_cast<bool>(gang) == static_cast<bool>(policy["basic"])) policy.Reject("needs one of gang and basic");
  return gang ? gang[count].Required().Int32(1).value_or(0) : 0;
}

// 1.36 has a word, and 1.37 an object with one member.
Disruption DecodeDisruptionMode(Field mode) {
  if (!mode.IsContainer()) return mode.OneOf({"Pod", "PodGroup"}) == 1U ? Disruption::kAll : Disruption::kSingle;
  if (mode["single"] && mode["all"]) mode.Reject("needs one of single and all");
  return mode["all"] ? Disruption::kAll : Disruption::kSingle;
}

GroupRules DecodeKubernetesRules(Field spec, std::string_view count) {
  GroupRules rules{.minimum = DecodePolicy(spec["schedulingPolicy"], count),
                   .priority = spec["priority"].Int32(),
                   .priority_class = spec["priorityClassName"].String(),
                   .never_preempts = spec["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"}) == 1U,
                   .disruption = DecodeDisruptionMode(spec["disruptionMode"]),
                   .parent = spec["parentCompositePodGroupName"].String()};
  for (const Field constraint : spec["schedulingConstraints"]["topology"].Items()) {
    if (!rules.required_topology.empty()) constraint.Reject("is one too many; a group takes one topology key");
    rules.required_topology = constraint["key"].Required().String();
  }
  if (!spec["resourceClaims"].Items().empty())
    Ignore(rules, "spec.resourceClaims", "a claim is reserved for each pod, and never for the group");
  return rules;
}

Object DecodeKubernetesGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return MakePodGroup(kKubernetesDialect, object, std::move(meta), DecodeKubernetesRules(object["spec"], "minCount"));
}

Object DecodeCompositeGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  GroupRules rules = DecodeKubernetesRules(object["spec"], "minGroupCount");
  if (!rules.parent.empty()) rules.fault = "spec.parentCompositePodGroupName is not honoured; use one level of groups";
  if (!object.Status()) rules.fault = object.document().fault_in_object();
  return CompositePodGroup{std::move(meta), std::move(rules)};
}

// From 1.36 a Workload holds only templates, and so declares no group.
Object DecodeWorkloadGroups(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  auto parts = DecodeEach(object["spec"]["podGroups"], [](Field part) {
    return std::pair(part["name"].Required().String(), GroupRules{.minimum = DecodePolicy(part["policy"], "minCount")});
  });
  PodGroup group = MakePodGroup(kWorkloadDialect, object, std::move(meta), {});
  group.parts = std::move(parts);
  return group;
}

std::optional<Membership> WorkloadMembership(const PodMarks& pod) {
  if (pod.spec.workload_ref.empty()) return std::nullopt;
  const std::vector<std::string_view> names = Split(pod.spec.workload_ref, "/");
  return Membership{.name = names.at(0), .part = names.at(1), .replica = names.at(2)};
}

bool DeclareJobGang(const PodMarks& pod, GroupRules& rules) {
  rules.minimum = std::max(rules.minimum, pod.spec.job_gang_minimum);
  rules.disruption = Disruption::kSingle;
  return pod.spec.job_gang_minimum > 0;
}

constexpr KindInfo kGroupKind136 =
    GroupKind("scheduling.k8s.io/v1alpha2", "PodGroup", "podgroups", DecodeKubernetesGroup);
constexpr KindInfo kAlphaGroupKind137 =
    GroupKind("scheduling.k8s.io/v1alpha3", "PodGroup", "podgroups", DecodeKubernetesGroup, &kGroupKind136);
constexpr KindInfo kGroupKind137 =
    GroupKind("scheduling.k8s.io/v1beta1", "PodGroup", "podgroups", DecodeKubernetesGroup, &kAlphaGroupKind137);
constexpr KindInfo kWorkloadKind135 =
    GroupKind("scheduling.k8s.io/v1alpha1", "Workload", "workloads", DecodeWorkloadGroups);

std::optional<StatusPatch> KubernetesStatus(const PodGroup& group, const GroupProgress& progress,
                                            const KindInfo& served) {
  const bool is_136 = &served == &kGroupKind136;
  const bool is_scheduled = progress.has_minimum && progress.bound > 0;
  if (!is_scheduled && progress.refusal.empty()) return std::nullopt;
  const std::string_view failure = progress.refusal_is_error ? "SchedulerError" : "Unschedulable";
  const GroupStatus::Condition wanted{.type = is_136 ? "PodGroupScheduled" : "PodGroupInitiallyScheduled",
                                      .holds = is_scheduled,
                                      .reason = std::string(is_scheduled ? "Scheduled" : failure),
                                      .message = is_scheduled ? "" : progress.refusal};
  const auto old = std::ranges::find(group.status.conditions, wanted.type, &GroupStatus::Condition::type);
  // From 1.37 the condition never turns false again.
  if (old != group.status.conditions.end() && (*old == wanted || (old->holds && (wanted.holds || !is_136))))
    return std::nullopt;
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("resourceVersion", group.meta.resource_version).EndObject();
  WriteCondition(wanted, json.BeginObject("status").BeginArray("conditions"));
  return StatusPatch{json.EndArray().EndObject().EndObject().Take(), true, true};
}

}  // namespace

constexpr KindInfo kCompositePodGroupKind =
    GroupKind("scheduling.k8s.io/v1alpha3", "CompositePodGroup", "compositepodgroups", DecodeCompositeGroup);

constexpr Dialect kKubernetesDialect = {
    .name = "Kubernetes",
    .kind = &kGroupKind137,
    .membership = [](const PodMarks& pod) { return MemberOf(pod.spec.scheduling_group); },
    .declare = DeclareJobGang,
    .status = KubernetesStatus};

constexpr Dialect kWorkloadDialect = {
    .name = "Kubernetes 1.35", .kind = &kWorkloadKind135, .membership = WorkloadMembership};

}  // namespace stowage
