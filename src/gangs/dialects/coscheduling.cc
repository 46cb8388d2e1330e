// The PodGroup of scheduler-plugins. Its own controller writes its status.

#include <utility>

#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

constexpr std::string_view kCoschedulingLabel[] = {"scheduling.x-k8s.io/pod-group"};

Object DecodeCoschedulingGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  GroupRules rules = DecodeMinimums(object["spec"]);
  IgnoreTimeout(object["spec"], rules);
  return MakePodGroup(kCoschedulingDialect, object, std::move(meta), std::move(rules));
}

constexpr KindInfo kCoschedulingKind =
    GroupKind("scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups", DecodeCoschedulingGroup);

}  // namespace

constexpr Dialect kCoschedulingDialect = {
    .name = "Coscheduling",
    .kind = &kCoschedulingKind,
    .joining_labels = kCoschedulingLabel,
    .membership = [](const PodMarks& pod) { return MemberOf(pod.labels.Value(kCoschedulingLabel[0])); }};

}  // namespace stowage
