#pragma once

#include <optional>
#include <span>
#include <string>

#include "cluster/pod_class.h"
#include "decode/schema.h"
#include "gangs/pod_group.h"

namespace stowage {

// The parts of a pod, or of a class of pods, that can name a group.
struct PodMarks {
  PodMarks(const Pod& pod) : spec(*pod.spec), labels(pod.meta.labels), annotations(pod.meta.annotations) {}
  PodMarks(const PodClass& pod) : spec(*pod.spec), labels(pod.labels), annotations(pod.annotations) {}

  const PodSpec& spec;
  const Labels& labels;
  const Labels& annotations;
};

// How far a group has got, for its status.
struct GroupProgress {
  int32_t bound = 0;  // The members that hold a node.
  int32_t running = 0;
  int32_t succeeded = 0;
  int32_t pending = 0;
  bool has_minimum = false;    // Of bound members.
  bool runs_minimum = false;   // Of running members.
  bool lacks_members = false;  // Too few exist.
  bool has_room = false;       // Its minResources are free.
  std::string refusal;         // Why the scheduler last turned it down. Empty if it has not.
  bool refusal_is_error = false;
};

// A write to a group's status.
struct StatusPatch {
  std::string json;
  bool is_subresource = false;
  bool merges_conditions = false;  // It is a strategic merge patch.
};

// One way to declare a group. Each is a file in dialects/, and a row in dialect.cc.
struct Dialect {
  std::string_view name;  // As messages have it, before the kind.
  const KindInfo* kind = nullptr;
  // A pod with none of these labels and annotations is not a member, unless its spec says so.
  std::span<const std::string_view> joining_labels;
  std::span<const std::string_view> joining_annotations;
  std::span<const std::string_view> other_annotations;  // The rest of those that it reads.

  std::optional<Membership> (*membership)(const PodMarks& pod) = nullptr;
  // For a dialect in which pods can declare a group that has no object. Returns whether this pod does.
  bool (*declare)(const PodMarks& pod, GroupRules& rules) = nullptr;
  // For one whose scheduler writes the status: the write that is due, if any, to this version of the kind.
  std::optional<StatusPatch> (*status)(const PodGroup& group, const GroupProgress& progress,
                                       const KindInfo& served) = nullptr;
};

// A pod that names groups in several dialects is in the first.
std::span<const Dialect* const> Dialects();
// The annotations that any of them reads.
std::vector<std::string_view> GroupAnnotations();
extern const KindInfo kCompositePodGroupKind;
// Pods, decoded as SucceededPod.
extern const KindInfo kSucceededPodKind;

// A quick test, since every pending pod takes it. False is certain.
bool MayNameGroup(const PodMarks& pod);
inline bool MayNameGroup(const PodClass& pod) {
  if (!pod.may_name_group) pod.may_name_group = MayNameGroup(PodMarks(pod));
  return *pod.may_name_group;
}
std::optional<Membership> MembershipOf(const PodMarks& pod);
// Adds what a member says of its group in any dialect: Kueue's topology annotations.
void ReadMember(const PodMarks& pod, GroupRules& rules);
// The same pod, in no group.
Pod WithoutGroup(Pod pod);

}  // namespace stowage
