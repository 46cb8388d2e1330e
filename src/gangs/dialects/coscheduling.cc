// The PodGroup of scheduler-plugins. Its own controller writes its status.

#include <utility>

#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

constexpr std::string_view kCoschedulingLabel[] = {"scheduling.x-k8s.io/pod-group"};

// scheduleTimeoutSeconds bounds how long reserved members wait for the rest. Here none ever does.
Object DecodeCoschedulingGroup(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return MakePodGroup(kCoschedulingDialect, object, std::move(meta), DecodeMinimums(object["spec"]));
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
