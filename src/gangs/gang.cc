#include "gangs/gang.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

void AddLinkedGroups(Groups& index, Gang& gang) {
  FlatSet<std::string> seen = {gang.groups[0]->Title()};
  for (size_t i = 0; i < gang.groups.size(); ++i) {
    const GroupPtr group = gang.groups[i];
    for (const std::string& key : group->rules.linked) {
      const ObjectMeta named = ObjectMeta::OfKey(key);
      if (seen.insert(key).second) gang.groups.push_back(index.Named(*group->dialect, named.ns, named.name));
    }
  }
  gang.min_groups = gang.groups.size();
}

void AddSiblingGroups(const Cluster& cluster, Gang& gang) {
  const GroupPtr own = gang.groups[0];
  const std::string key = ObjectKey(own->ns, own->rules.parent);
  const auto* parent = cluster.objects().Find<CompositePodGroup>(key);
  if (!parent) {
    gang.unusable = "waiting for its group: there is no CompositePodGroup " + key;
    return;
  }
  const GroupRules& rules = parent->rules;
  if (!rules.fault.empty()) gang.unusable = fmt::format("the group {} cannot be scheduled: {}", key, rules.fault);
  if (rules.minimum == 0 && rules.required_topology.empty() && rules.disruption == Disruption::kSingle) return;
  const std::string prefix = fmt::format("{}/{}", own->dialect->name, own->ns);
  for (const auto& [stored_as, other] : cluster.objects().InNamespace<PodGroup>(prefix)) {
    if (other.rules.parent == own->rules.parent && other.meta.name != own->name)
      gang.groups.push_back(cluster.index<Groups>().Named(*own->dialect, own->ns, other.meta.name));
  }
  gang.min_groups = static_cast<size_t>(std::max(rules.minimum, 1));
  gang.required_topology = rules.required_topology;
  gang.priority = rules.priority.value_or(INT32_MIN);
  gang.disruption = rules.disruption;
  gang.never_preempts = rules.never_preempts;
  if (gang.groups.size() < gang.min_groups) {
    gang.unusable = fmt::format("waiting for its groups: the CompositePodGroup {} has {} of {}", key,
                                gang.groups.size(), gang.min_groups);
  }
}

bool BindsMembers(const Group& group) {
  const GroupRules& rules = group.rules;
  return rules.minimum > 0 || !rules.roles.empty() || !rules.min_resources.empty() ||
         !rules.required_topology.empty() || !rules.preferred_topology.empty() ||
         rules.disruption > Disruption::kKeepsMinimum;
}

struct Standing {
  size_t whole_groups = 0;
  bool has_members = false;
  bool has_partial_group = false;
};

Standing StandingOf(const Cluster& cluster, const Gang& gang, std::span<const PodId> leaving) {
  Standing standing;
  for (const GroupPtr& group : gang.groups) {
    Headcount count = Headcount::OfPlaced(cluster, *group);
    for (const PodId pod : leaving) {
      if (IsInPlace(cluster, pod) && cluster.index<Groups>().Of(cluster.ClassOf(pod)) == group) count.Add(pod, -1);
    }
    const bool has_members = count.total() > count.succeeded();
    standing.whole_groups += count.Missing() == 0 ? 1 : 0;
    standing.has_members = standing.has_members || has_members;
    standing.has_partial_group = standing.has_partial_group || (has_members && count.Missing() > 0);
  }
  return standing;
}

// It stops counting at `enough`. A name that no node has gets no column, since anyone who can make a group can make up
// names.
__int128_t FreeFor(const Cluster& cluster, const Group& group, std::string_view resource, __int128_t enough) {
  const NodeMask open = cluster.nodes().all() - cluster.nodes().cordoned();
  auto having = open.begin();
  while (having != open.end() && !cluster.nodes()[*having].allocatable.Has(resource)) ++having;
  if (having == open.end()) return 0;
  const ResourceId id = cluster.resources().IdOf(resource);
  __int128_t free = 0;
  for (const PodId member : group.members) {
    if (cluster.NodeOf(member)) free += cluster.ClassOf(member).resources.Of(id).requested;
  }
  for (auto node = open.begin(); node != open.end() && free < enough; ++node)
    free += std::max<int64_t>(0, cluster.resources()[id].Free(*node));
  return free;
}

}  // namespace

std::string Gang::Key() const {
  std::string key = groups[0]->key;
  for (const GroupPtr& group : std::span(groups).subspan(1)) key += " + " + group->key;
  return key;
}

std::string Gang::Title() const {
  std::string title = groups[0]->Title();
  for (const GroupPtr& group : std::span(groups).subspan(1)) title += " + " + group->Title();
  return title;
}

std::vector<PodId> Gang::Members() const {
  std::vector<PodId> members;
  for (const GroupPtr& group : groups) members.insert(members.end(), group->members.begin(), group->members.end());
  return members;
}

int32_t Gang::Minimum() const {
  int64_t sum = 0;
  for (const GroupPtr& group : groups) {
    int64_t in_roles = 0;
    for (const GroupRules::Role& role : group->rules.roles) in_roles += role.minimum;
    sum += std::max<int64_t>(in_roles, group->rules.minimum);
  }
  return static_cast<int32_t>(std::min<int64_t>(sum, INT32_MAX));
}

std::optional<Time> Gang::Created() const {
  std::optional<Time> oldest;
  for (const GroupPtr& group : groups) {
    if (group->created && (!oldest || *group->created < *oldest)) oldest = group->created;
  }
  return oldest;
}

size_t Gang::CountInPlace(const Cluster& cluster) const {
  return static_cast<size_t>(std::ranges::count_if(Members(), [&](PodId pod) { return IsInPlace(cluster, pod); }));
}

bool Gang::HasMinimum(const Cluster& cluster, std::span<const PodId> leaving) const {
  const Standing standing = StandingOf(cluster, *this, leaving);
  return standing.whole_groups >= min_groups && !standing.has_partial_group;
}

bool Gang::IsStranded(const Cluster& cluster, std::span<const PodId> leaving) const {
  const Standing standing = StandingOf(cluster, *this, leaving);
  return standing.has_partial_group || (standing.has_members && standing.whole_groups < min_groups);
}

std::optional<Gang> GangOf(const Cluster& cluster, const PodClass& pod) {
  if (!MayNameGroup(pod)) return std::nullopt;
  Groups& index = cluster.index<Groups>();
  const GroupPtr own = index.Of(pod);
  if (!own) return std::nullopt;
  Gang gang{.groups = {own}};
  if (!own->rules.linked.empty()) AddLinkedGroups(index, gang);
  if (!own->rules.parent.empty()) AddSiblingGroups(cluster, gang);
  if (!gang.unusable) gang.unusable = own->WhyUnusable();
  std::ranges::sort(gang.groups, {}, &Group::key);
  for (const GroupPtr& group : gang.groups) {
    gang.priority = std::max(gang.priority, group->priority);
    gang.never_preempts = gang.never_preempts || group->rules.never_preempts;
    // With a fault its minimum is not known, so any member may be the one that it cannot spare.
    gang.disruption =
        std::max(gang.disruption, group->rules.fault.empty() ? group->rules.disruption : Disruption::kAll);
    if (!gang.unusable) gang.unusable = group->WhyUnusable();
  }
  const bool stands_alone = gang.groups.size() == 1 && gang.required_topology.empty() && !BindsMembers(*own);
  return stands_alone && !gang.unusable ? std::nullopt : std::optional(std::move(gang));
}

std::optional<std::string> WhyGangNeeds(const Cluster& cluster, PodId pod) {
  const std::optional<Gang> gang = GangOf(cluster, pod);
  if (!gang || !IsInPlace(cluster, pod)) return std::nullopt;
  if (gang->disruption == Disruption::kNever) return fmt::format("its gang {} is not preemptible", gang->Title());
  if (gang->disruption == Disruption::kAll)
    return fmt::format("its gang {} may be disrupted only whole", gang->Title());
  if (gang->HasMinimum(cluster, {&pod, 1})) return std::nullopt;
  return fmt::format("its gang {} would be under its minimum of {}", gang->Title(), gang->Minimum());
}

void KeepDomainOfMembers(const Cluster& cluster, std::span<const GroupPtr> groups, std::string_view label_key,
                         NodeMask& nodes) {
  const Topology& topology = cluster.nodes().TopologyOf(label_key);
  nodes &= topology.labelled();
  for (const GroupPtr& group : groups) {
    const auto placed = std::ranges::find_if(group->members, [&](PodId pod) { return IsInPlace(cluster, pod); });
    if (placed == group->members.end()) continue;
    NodeMask domain = cluster.nodes().None();
    if (const NodeId node = *cluster.NodeOf(*placed); topology.labelled().Has(node))
      topology.SetNodesInDomainOf(node, true, domain);
    nodes &= domain;
  }
}

std::optional<std::string> LackOfMinResources(const Cluster& cluster, const Group& group) {
  for (const ResourceList::Entry& wanted : group.rules.min_resources) {
    if (wanted.Amount() == 0) continue;
    const __int128_t free = FreeFor(cluster, group, wanted.name, wanted.Amount());
    if (free >= wanted.Amount()) continue;
    const int64_t lack = wanted.Amount() - static_cast<int64_t>(free);
    return fmt::format("{} {}", FormatAmount(wanted.name, lack), wanted.name);
  }
  return std::nullopt;
}

}  // namespace stowage
