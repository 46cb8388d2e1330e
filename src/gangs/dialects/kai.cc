// The PodGroup of the KAI scheduler. Its pod-grouper makes one for each workload, and then annotates the pods.

#include <algorithm>
#include <utility>

#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

constexpr std::string_view kKaiGroupAnnotation[] = {"pod-group-name"};
constexpr std::string_view kKaiQueueLabel[] = {"kai.scheduler/queue"};

// Pods belong to the subgroups that have no children, and those are the roles.
void DecodeSubGroups(Field list, GroupRules& rules) {
  std::vector<std::string> parents;
  for (const Field sub : list.Items()) {
    rules.roles.push_back({sub["name"].Required().String(), sub["minMember"].Int32(0).value_or(0)});
    parents.push_back(sub["parent"].String());
    if (sub["minSubGroup"].Int32()) Ignore(rules, "minSubGroup", "every subgroup must reach its minimum");
    if (!sub["topologyConstraint"]["requiredTopologyLevel"].Text().empty())
      RefuseTopology(rules, "the required topologyConstraint of a subgroup");
    if (!sub["topologyConstraint"]["preferredTopologyLevel"].Text().empty())
      Ignore(rules, "the preferred topologyConstraint of a subgroup", "only the whole group's holds");
  }
  std::erase_if(rules.roles, [&](const GroupRules::Role& role) { return std::ranges::count(parents, role.name) > 0; });
}

Object DecodeKaiGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  GroupRules rules = DecodeMinimums(spec);
  rules.priority_class = spec["priorityClassName"].String();
  if (spec["preemptibility"].OneOf({"preemptible", "non-preemptible"}) == 1U) rules.disruption = Disruption::kNever;
  rules.required_topology = spec["topologyConstraint"]["requiredTopologyLevel"].String();
  rules.preferred_topology = spec["topologyConstraint"]["preferredTopologyLevel"].String();
  if (spec["minSubGroup"].Int32()) Ignore(rules, "minSubGroup", "every subgroup must reach its minimum");
  DecodeSubGroups(spec["subGroups"], rules);
  IgnoreQueue(spec["queue"], rules);
  return MakePodGroup(kKaiDialect, object, std::move(meta), std::move(rules));
}

std::optional<Membership> KaiMembership(const PodMarks& pod) {
  const std::string_view name = pod.annotations.Value(kKaiGroupAnnotation[0]);
  // A pod that was placed before the pod-grouper reached it would start without its gang.
  if (name.empty() && pod.spec.scheduler_name == "kai-scheduler" && pod.labels.Has(kKaiQueueLabel[0]))
    return Membership();
  return MemberOf(name, pod.labels.Value("kai.scheduler/subgroup-name"));
}

constexpr KindInfo kKaiKind = GroupKind("scheduling.run.ai/v2alpha2", "PodGroup", "podgroups", DecodeKaiGroup);

}  // namespace

constexpr Dialect kKaiDialect = {.name = "KAI",
                                 .kind = &kKaiKind,
                                 .joining_labels = kKaiQueueLabel,
                                 .joining_annotations = kKaiGroupAnnotation,
                                 .membership = KaiMembership};

}  // namespace stowage
