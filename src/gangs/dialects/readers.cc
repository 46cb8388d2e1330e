#include "gangs/dialects/readers.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "decode/common.h"

namespace stowage {
namespace {

// Volcano's Job controller sums its pods as a ResourceQuota would, which adds names that no node has.
bool IsQuotaName(std::string_view name) {
  return name.starts_with("count/") || name.starts_with("requests.") || name.starts_with("limits.");
}

}  // namespace

GroupRules DecodeMinimums(Field spec) {
  GroupRules rules{.minimum = spec["minMember"].Int32(0).value_or(0)};
  for (const auto& [name, quantity] : DecodeQuantities(spec["minResources"])) {
    if (!IsQuotaName(name)) rules.min_resources[name] = quantity;
  }
  return rules;
}

GroupStatus DecodeGroupStatus(Field status) {
  const auto decode_condition = [](Field condition) {
    return GroupStatus::Condition{condition["type"].String(), condition["status"].Text() == "True",
                                  condition["reason"].String(), condition["message"].String()};
  };
  return {.phase = status["phase"].String(),
          .running = status["running"].Int32().value_or(0),
          .succeeded = status["succeeded"].Int32().value_or(0),
          .conditions = DecodeEach(status["conditions"], decode_condition)};
}

PodGroup MakePodGroup(const Dialect& dialect, Field object, ObjectMeta meta, GroupRules rules) {
  PodGroup group{.meta = std::move(meta), .dialect = &dialect, .rules = std::move(rules)};
  if (dialect.status) group.status = DecodeGroupStatus(object["status"]);
  if (!object.Status()) group.rules.fault = object.document().fault_in_object();
  return group;
}

std::string_view FirstOf(std::initializer_list<std::string_view> values) {
  const auto* found = std::ranges::find_if_not(values, &std::string_view::empty);
  return found == values.end() ? std::string_view() : *found;
}

std::optional<Membership> MemberOf(std::string_view name, std::string_view role) {
  return name.empty() ? std::nullopt : std::optional(Membership{.name = name, .role = role});
}

void Ignore(GroupRules& rules, std::string_view what, std::string_view consequence) {
  std::string sentence = fmt::format("{} is not honoured: {}", what, consequence);
  if (!Contains(rules.ignored, sentence)) rules.ignored.push_back(std::move(sentence));
}

void IgnoreQueue(Field queue, GroupRules& rules) {
  if (const std::string_view name = queue.Text(); !name.empty() && name != "default")
    Ignore(rules, fmt::format("spec.queue ({})", name), "Stowage has one queue, and limits a team by ElasticQuota");
}

void IgnoreTimeout(Field spec, GroupRules& rules) {
  if (spec["scheduleTimeoutSeconds"].Int().value_or(0) > 0)
    Ignore(rules, "spec.scheduleTimeoutSeconds", kNoMemberWaits);
}

void RefuseTopology(GroupRules& rules, std::string_view what) {
  rules.fault = fmt::format(
      "{} is not honoured; replace it with the annotation kueue.x-k8s.io/podset-required-topology on its pods", what);
}

void WriteCondition(const GroupStatus::Condition& condition, JsonWriter& json) {
  json.BeginObject().Member("type", condition.type).Member("status", condition.holds ? "True" : "False");
  json.Member("reason", condition.reason).Member("message", condition.message);
  json.Member("lastTransitionTime", FormatTime(WallTime())).EndObject();
}

}  // namespace stowage
