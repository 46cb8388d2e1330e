#include "plugins/gangs/gang_scheduling.h"

#include "gangs/gang.h"

namespace stowage {

PluginInputs GangScheduling::Inputs() {
  // Most updates are of the status.
  const auto changes_rules = [](const Object* before, const Object* after) {
    return !before || !after || before->As<PodGroup>()->rules != after->As<PodGroup>()->rules ||
           before->As<PodGroup>()->parts != after->As<PodGroup>()->parts;
  };
  PluginInputs inputs{.watches = {{.kind = &kCompositePodGroupKind, .optional = true},
                                  {.kind = &BuiltInKind("PriorityClass"), .optional = true}}};
  for (const Dialect* dialect : Dialects()) {
    const bool is_custom = !dialect->kind->api_version.starts_with("scheduling.k8s.io/");
    inputs.watches.push_back(
        {.kind = dialect->kind, .optional = true, .may_help = changes_rules, .is_awaited = is_custom});
  }
  for (const std::string_view key : GroupAnnotations()) inputs.annotations.push_back({key});
  return inputs;
}

GroupPtr GangScheduling::GroupWithDomain(const PodClass& pod) const {
  GroupPtr group = MayNameGroup(pod) ? cluster_.index<Groups>().Of(pod) : nullptr;
  if (group && group->rules.required_topology.empty() && group->rules.parent.empty()) group.reset();
  return group;
}

void GangScheduling::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  const GroupPtr group = GroupWithDomain(pod);
  if (!group) return;
  domain_ = feasible.nodes();
  if (const std::string& key = group->rules.required_topology; !key.empty())
    KeepDomainOfMembers(cluster_, {&group, 1}, key, domain_);
  const std::optional<Gang> composite = group->rules.parent.empty() ? std::nullopt : GangOf(cluster_, pod);
  if (composite && !composite->required_topology.empty())
    KeepDomainOfMembers(cluster_, composite->groups, composite->required_topology, domain_);
  feasible.Restrict(domain_, {"node(s) were outside the topology domain of the pod's gang"});
}

std::vector<std::string> GangScheduling::TakeWarnings() {
  return cluster_.HasIndex<Groups>() ? cluster_.index<Groups>().TakeWarnings() : std::vector<std::string>();
}

}  // namespace stowage
