#pragma once

#include <initializer_list>

#include "gangs/dialect.h"
#include "syntax/json_writer.h"

// The dialects, and what their readers share.
namespace stowage {

extern const Dialect kKubernetesDialect;  // From 1.36.
extern const Dialect kWorkloadDialect;    // Kubernetes 1.35.
extern const Dialect kCoschedulingDialect;
extern const Dialect kKoordinatorDialect;
extern const Dialect kVolcanoDialect;
extern const Dialect kKaiDialect;

// A kind whose faults are named on its pods, and never stop a command.
constexpr KindInfo GroupKind(std::string_view api_version, std::string_view kind, std::string_view plural,
                             decltype(KindInfo::decode) decode, const KindInfo* older = nullptr) {
  return {api_version, kind, plural, true, decode, older, "None of its pods is placed"};
}

// minMember and minResources, which all the custom resources have from one ancestor.
GroupRules DecodeMinimums(Field spec);
GroupStatus DecodeGroupStatus(Field status);
// Call it last, so that it finds every fault in the object.
PodGroup MakePodGroup(const Dialect& dialect, Field object, ObjectMeta meta, GroupRules rules);

// The first of these values that is not empty, or an empty one.
std::string_view FirstOf(std::initializer_list<std::string_view> values);
// Nothing for an empty name.
std::optional<Membership> MemberOf(std::string_view name, std::string_view role = {});

inline constexpr std::string_view kNoMemberWaits = "no member holds a node while it waits for the rest";

// Notes that `what` is passed over.
void Ignore(GroupRules& rules, std::string_view what, std::string_view consequence);
void IgnoreQueue(Field queue, GroupRules& rules);
// For scheduleTimeoutSeconds.
void IgnoreTimeout(Field spec, GroupRules& rules);
// For a hard topology that cannot be read from node labels. Its pods wait, since they might otherwise be scattered.
void RefuseTopology(GroupRules& rules, std::string_view what);

void WriteCondition(const GroupStatus::Condition& condition, JsonWriter& json);

}  // namespace stowage
