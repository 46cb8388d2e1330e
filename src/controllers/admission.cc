#include "controllers/admission.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

constexpr int32_t kClusterCritical = 2'000'000'000;
constexpr int32_t kNodeCritical = 2'000'001'000;

void ApplyLimitRanges(const ObjectStore& objects, std::string_view ns, PodSpec& spec) {
  for (const auto& [key, range] : objects.All<LimitRange>()) {
    if (range.meta.ns != ns) continue;
    for (auto* containers : {&spec.containers, &spec.init_containers}) {
      for (Container& container : *containers) {
        container.requests.FillFrom(range.default_requests);
        container.limits.FillFrom(range.default_limits);
      }
    }
  }
}

void MergeLabelKeys(const Labels& labels, AffinityTerm& term) {
  const auto merge = [&](const std::vector<std::string>& keys, Requirement::Operator op) {
    for (const std::string& key : keys) {
      if (const std::string* value = labels.Find(key)) term.pods.labels.Require({key, op, {*value}});
    }
  };
  merge(term.match_label_keys, Requirement::Operator::kIn);
  merge(term.mismatch_label_keys, Requirement::Operator::kNotIn);
}

}  // namespace

Admission::Admission(const Snapshot& snapshot) : objects_(snapshot.objects) {
  priorities_ = {{"", {}},
                 {"system-cluster-critical", {.value = kClusterCritical}},
                 {"system-node-critical", {.value = kNodeCritical}}};
  // A dump without PriorityClasses still shows their values on its pods.
  for (const Pod& pod : snapshot.pods) {
    const PodSpec& spec = *pod.spec;
    if (spec.priority && !spec.priority_class.empty() && !priorities_.contains(spec.priority_class)) {
      priorities_[spec.priority_class] = {.value = *spec.priority, .never_preempts = spec.never_preempts};
    }
  }
  for (const auto& [name, listed] : objects_.All<PriorityClass>()) {
    priorities_[name] = listed;
    PriorityClass& fallback = priorities_[""];
    if (listed.global_default && (!fallback.global_default || listed.value < fallback.value)) fallback = listed;
  }
  has_default_priority_ = priorities_[""].global_default;
}

Result<> Admission::SetPriority(const Pod& pod, PodSpec& spec) const {
  if (spec.priority) return {};
  const PriorityClass* found = FindOrNull(priorities_, spec.priority_class);
  if (!found && !pod.node_name.empty()) return {};
  if (!found) {
    return Fail(
        "spec.priorityClassName: there is no PriorityClass \"{}\"; add it to the input "
        "(kubectl get priorityclasses -o yaml), or mend the name",
        spec.priority_class);
  }
  spec.priority = found->value;
  spec.never_preempts = spec.never_preempts || found->never_preempts;
  return {};
}

Result<> Admission::ApplyRuntimeClass(const Pod& pod, PodSpec& spec) const {
  if (spec.runtime_class.empty()) return {};
  const auto* runtime = objects_.Find<RuntimeClass>(spec.runtime_class);
  if (!runtime && (!pod.node_name.empty() || !spec.overhead.empty())) return {};
  if (!runtime) {
    return Fail(
        "spec.runtimeClassName: there is no RuntimeClass \"{}\"; add it to the input "
        "(kubectl get runtimeclasses -o yaml), or mend the name",
        spec.runtime_class);
  }
  if (spec.overhead.empty()) spec.overhead = runtime->overhead;
  NodeConstraints rules = *spec.node_constraints;
  for (const Label& label : runtime->node_selector) rules.selector.Require({.key = label.key, .values = {label.value}});
  spec.node_constraints = std::move(rules);
  Tolerations tolerations = *spec.tolerations;
  for (const Toleration& toleration : runtime->tolerations) {
    if (!Contains(tolerations, toleration)) tolerations.push_back(toleration);
  }
  spec.tolerations = std::move(tolerations);
  return {};
}

bool Admission::MayChange(const PodSpec& spec) const {
  const auto has_label_keys = [](const AffinityTerm& term) {
    return !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  };
  return (!spec.priority && (!spec.priority_class.empty() || has_default_priority_)) || !spec.runtime_class.empty() ||
         !objects_.All<LimitRange>().empty() || std::ranges::any_of(spec.affinity, has_label_keys);
}

Result<> Admission::Admit(Pod& pod) const {
  if (!MayChange(*pod.spec)) return {};
  PodSpec spec = *pod.spec;
  STOWAGE_TRY(SetPriority(pod, spec));
  STOWAGE_TRY(ApplyRuntimeClass(pod, spec));
  ApplyLimitRanges(objects_, pod.meta.ns, spec);
  for (AffinityTerm& term : spec.affinity) MergeLabelKeys(pod.meta.labels, term);
  pod.spec = std::move(spec);
  return {};
}

void Admission::Admit(PersistentVolumeClaim& claim) const {
  if (claim.spec.storage_class) return;
  const StorageClass* newest = nullptr;
  for (const auto& [name, each] : objects_.All<StorageClass>()) {
    if (each.is_default && (!newest || each.meta.created > newest->meta.created)) newest = &each;
  }
  if (newest) claim.spec.storage_class = newest->meta.name;
}

}  // namespace stowage
