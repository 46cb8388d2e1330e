// Volcano's PodGroup. Its scheduler writes the status, and a Volcano Job makes no pod until the phase leaves Pending.

#include <utility>

#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

constexpr std::string_view kVolcanoGroupAnnotation[] = {"scheduling.k8s.io/group-name"};
constexpr std::string_view kVolcanoRoleKey[] = {"volcano.sh/task-spec"};

Object DecodeVolcanoGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  GroupRules rules = DecodeMinimums(spec);
  rules.counts_succeeded = true;
  rules.priority_class = spec["priorityClassName"].String();
  int64_t in_roles = 0;
  for (const Field role : spec["minTaskMember"].Members()) {
    rules.roles.push_back({std::string(role.key()), role.Int32(0).value_or(0)});
    in_roles += rules.roles.back().minimum;
  }
  if (in_roles > rules.minimum) {
    rules.roles.clear();
    Ignore(rules, "spec.minTaskMember", "as in Volcano, it counts only if its sum is at most minMember");
  }
  IgnoreQueue(spec["queue"], rules);
  if (!spec["subGroupPolicy"].Items().empty()) Ignore(rules, "spec.subGroupPolicy", "only the group's minimums hold");
  if (const Field topology = spec["networkTopology"]; topology && topology["mode"].Text("hard") == "hard") {
    RefuseTopology(rules, "spec.networkTopology");
  } else if (topology) {
    Ignore(rules, "spec.networkTopology", "Stowage does not read HyperNodes");
  }
  return MakePodGroup(kVolcanoDialect, object, std::move(meta), std::move(rules));
}

std::optional<Membership> VolcanoMembership(const PodMarks& pod) {
  return MemberOf(pod.annotations.Value(kVolcanoGroupAnnotation[0]),
                  FirstOf({pod.annotations.Value(kVolcanoRoleKey[0]), pod.labels.Value(kVolcanoRoleKey[0])}));
}

std::string_view VolcanoPhase(const PodGroup& group, const GroupProgress& progress) {
  const bool has_pods = progress.bound + progress.pending > 0;
  if (!has_pods && progress.succeeded > 0 && progress.has_minimum) return "Completed";
  if (progress.running > 0 && progress.runs_minimum) return "Running";
  if (progress.running > 0 && !progress.has_minimum && !progress.refusal.empty()) return "Unknown";
  if (!has_pods && group.status.phase == "Completed") return "Completed";
  return progress.bound > 0 || progress.has_room || group.status.phase == "Inqueue" ? "Inqueue" : "Pending";
}

std::vector<GroupStatus::Condition> VolcanoConditions(const GroupProgress& progress, std::string_view phase) {
  if (progress.has_minimum && progress.bound + progress.succeeded > 0)
    return {{"Scheduled", true, "tasks in gang are ready to be scheduled", ""}};
  if (!progress.refusal.empty())
    return {
        {"Unschedulable", true, progress.lacks_members ? "NotEnoughTasks" : "NotEnoughResources", progress.refusal}};
  if (phase == "Pending") return {{"Unschedulable", true, "NotEnoughResources", "its minResources are not free"}};
  return {};
}

std::optional<StatusPatch> VolcanoStatus(const PodGroup& group, const GroupProgress& progress,
                                         const KindInfo& /*served*/) {
  const std::string_view phase = VolcanoPhase(group, progress);
  const std::vector<GroupStatus::Condition> conditions = VolcanoConditions(progress, phase);
  const GroupStatus& old = group.status;
  if (old.phase == phase && old.conditions == conditions && old.running == progress.running &&
      old.succeeded == progress.succeeded)
    return std::nullopt;
  JsonWriter json;
  json.BeginObject().BeginObject("metadata").Member("resourceVersion", group.meta.resource_version).EndObject();
  json.BeginObject("status").Member("phase", phase);
  json.Member("running", progress.running).Member("succeeded", progress.succeeded).BeginArray("conditions");
  for (const GroupStatus::Condition& condition : conditions) WriteCondition(condition, json);
  return StatusPatch{json.EndArray().EndObject().EndObject().Take()};
}

constexpr KindInfo kVolcanoKind =
    GroupKind("scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups", DecodeVolcanoGroup);

}  // namespace

constexpr Dialect kVolcanoDialect = {.name = "Volcano",
                                     .kind = &kVolcanoKind,
                                     .joining_annotations = kVolcanoGroupAnnotation,
                                     .other_annotations = kVolcanoRoleKey,
                                     .membership = VolcanoMembership,
                                     .status = VolcanoStatus};

}  // namespace stowage
