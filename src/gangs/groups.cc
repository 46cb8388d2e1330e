#include "gangs/groups.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"
#include "base/text.h"
#include "gangs/dialects/readers.h"

namespace stowage {

std::string Group::Title() const {
  std::string title = ObjectKey(ns, name);
  if (!part.empty()) title += "/" + part;
  return replica.empty() ? title : title + "/" + replica;
}

std::optional<std::string> Group::WhyUnusable() const {
  if (name.empty()) return fmt::format("waiting for {}'s controller to give it a group", dialect->name);
  if (!is_declared) {
    return fmt::format("waiting for its group: there is no {} {} {}", dialect->name, dialect->kind->kind, Title());
  }
  if (rules.fault.empty()) return std::nullopt;
  return fmt::format("the group {} cannot be scheduled: {}", Title(), rules.fault);
}

Groups::Groups(const Cluster& cluster) : cluster_(cluster) {
  for (const PodId pod : cluster.AllPods()) OnPod(pod, 1);
  for (const auto& [key, pod] : cluster.objects().All<SucceededPod>()) NoteSucceeded(pod, true);
}

std::shared_ptr<Groups::Entry> Groups::Find(const Membership& membership, std::string_view ns) const {
  std::string key = membership.GroupKey(ns);
  if (const auto* known = FindOrNull(groups_, key)) return *known;
  auto made = std::make_shared<Entry>();
  made->dialect = membership.dialect;
  made->key = std::move(key);
  made->ns = ns;
  made->name = membership.name;
  made->part = membership.part;
  made->replica = membership.replica;
  return made;
}

Groups::Slot& Groups::SlotOf(const PodClass& pod) {
  if (Index(pod.id) >= slots_.size()) slots_.resize(cluster_.classes().all().size());
  Slot& slot = slots_[pod.id];
  // A group with no members is not in the table, and another may have taken its key since.
  if (slot.serial == pod.serial && (!slot.group || !slot.group->members.empty())) return slot;
  slot = {.serial = pod.serial};
  if (const std::optional<Membership> membership = MembershipOf(pod)) {
    slot.group = Find(*membership, pod.ns);
    slot.role = membership->role;
  }
  return slot;
}

void Groups::OnPod(PodId pod, int32_t delta) {
  const std::shared_ptr<Entry>& group = SlotOf(cluster_.ClassOf(pod)).group;
  if (!group) return;
  if (group->members.empty()) groups_.emplace(group->key, group);
  SetListed(group->members, pod, delta > 0);
  if (group->members.empty()) groups_.erase(group->key);
  if (delta < 0) group->read_at.reset();
  if (group->read_at) ReadMemberPod(*group, pod);
}

void Groups::OnObjectChange(const Object* before, const Object* after) {
  ForBeforeAndAfter<SucceededPod>(before, after,
                                  [&](const SucceededPod& pod, bool is_stored) { NoteSucceeded(pod, is_stored); });
}

void Groups::NoteSucceeded(const SucceededPod& pod, bool is_stored) {
  if (pod.group_key.empty()) return;
  std::map<std::string, std::string>& roles = succeeded_[pod.group_key];
  if (is_stored) {
    roles[pod.meta.Key()] = pod.role;
  } else {
    roles.erase(pod.meta.Key());
  }
  if (roles.empty()) succeeded_.erase(pod.group_key);
}

GroupPtr Groups::Of(const PodClass& pod) {
  const std::shared_ptr<Entry>& group = SlotOf(pod).group;
  if (group) Refresh(*group, pod.members == 0 ? &pod : nullptr);
  return group;
}

GroupPtr Groups::Named(const Dialect& dialect, std::string_view ns, std::string_view name) {
  const std::shared_ptr<Entry> group = Find({.dialect = &dialect, .name = name}, ns);
  Refresh(*group);
  return group;
}

std::optional<PodId> Groups::AnyMemberOf(std::string_view key) const {
  const auto* group = FindOrNull(groups_, key);
  return group ? std::optional((*group)->members[0]) : std::nullopt;
}

// A `newcomer` is a class that is asked about before it has a pod, as a template's is.
void Groups::Refresh(Entry& group, const PodClass* newcomer) {
  const uint64_t revision = cluster_.objects().Revision<PodGroup, PriorityClass>();
  if (group.read_at == revision && !newcomer) return;
  ReadObject(group);
  for (const PodId pod : group.members) ReadMemberPod(group, pod);
  if (newcomer) ReadMemberClass(group, *newcomer);
  group.read_at = newcomer ? std::nullopt : std::optional(revision);
  for (const std::string& ignored : group.rules.ignored)
    warnings_.Add(fmt::format("{} group {}: {}", group.dialect->name, group.Title(), ignored));
}

void Groups::ReadObject(Entry& group) const {
  const ObjectStore& objects = cluster_.objects();
  const auto* object = objects.Find<PodGroup>(PodGroup::KeyOf(*group.dialect, group.ns, group.name));
  const GroupRules* rules = object ? &object->rules : nullptr;
  if (object && object->rules.fault.empty() && (!group.part.empty() || !object->parts.empty())) {
    const auto part = std::ranges::find(object->parts, group.part, &std::pair<std::string, GroupRules>::first);
    rules = part == object->parts.end() ? nullptr : &part->second;
  }
  group.has_object = group.is_declared = rules != nullptr;
  group.rules = rules ? *rules : GroupRules();
  group.created = rules ? object->meta.created : std::nullopt;
  group.priority = group.rules.priority.value_or(INT32_MIN);
  if (group.rules.priority_class.empty()) return;
  if (const auto* named = objects.Find<PriorityClass>(group.rules.priority_class)) {
    group.priority = group.rules.priority.value_or(named->value);
    group.rules.never_preempts = group.rules.never_preempts || named->never_preempts;
  } else if (!group.rules.priority) {
    Ignore(group.rules, fmt::format("spec.priorityClassName ({})", group.rules.priority_class),
           "there is no such PriorityClass, so its members' priority holds");
  }
}

void Groups::ReadMemberPod(Entry& group, PodId pod) const {
  const Pod& member = cluster_.pod(pod);
  const std::optional<Time>& created = member.meta.created;
  if (created && (!group.created || (!group.has_object && *created < *group.created))) group.created = created;
  // What an earlier run of a job asked for does not bind the next.
  if (member.IsFinished()) return;
  const PodClass& own = cluster_.ClassOf(pod);
  if (cluster_.features().gang_members_share_priority && group.dialect == &kKubernetesDialect &&
      group.priority != INT32_MIN && group.priority != own.priority) {
    Ignore(group.rules, "kube-scheduler's rule that members have their group's priority",
           "Stowage places these members, and kube-scheduler would not");
  }
  ReadMemberClass(group, own);
}

void Groups::ReadMemberClass(Entry& group, const PodClass& pod) {
  group.priority = std::max(group.priority, pod.priority);
  if (!group.has_object && group.dialect->declare && group.dialect->declare(pod, group.rules)) group.is_declared = true;
  ReadMember(pod, group.rules);
}

std::optional<size_t> Groups::RoleOf(const Group& group, const PodClass& member) {
  const std::vector<GroupRules::Role>& roles = group.rules.roles;
  if (roles.empty()) return std::nullopt;
  const auto role = std::ranges::find(roles, SlotOf(member).role, &GroupRules::Role::name);
  return role == roles.end() ? std::nullopt : std::optional<size_t>(role - roles.begin());
}

std::vector<std::string_view> Groups::RolesOfDeparted(const Group& group) const {
  std::vector<std::string_view> roles;
  if (const auto* pods = FindOrNull(succeeded_, group.key)) {
    for (const auto& [key, role] : *pods) {
      if (!cluster_.FindPod(key)) roles.emplace_back(role);
    }
  }
  return roles;
}

std::vector<std::string> Groups::TakeWarnings() {
  constexpr size_t kMostShown = 20;
  std::vector<std::string> warnings = warnings_.Take();
  if (const size_t all = warnings.size(); all > kMostShown) {
    warnings.resize(kMostShown);
    warnings.push_back(Counted(all - kMostShown, "more field") + " of groups are not honoured");
  }
  return warnings;
}

}  // namespace stowage
