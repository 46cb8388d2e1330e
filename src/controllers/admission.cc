#include "controllers/admission.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/limit_ranges.h"

namespace stowage {
namespace {

// Every cluster has these two.
const PriorityClass* FindSystemClass(std::string_view name) {
  static const PriorityClass kClasses[] = {{.meta = {.name = "system-cluster-critical"}, .value = 2'000'000'000},
                                           {.meta = {.name = "system-node-critical"}, .value = 2'000'001'000}};
  const auto* found = std::ranges::find(kClasses, name, [](const PriorityClass& each) { return each.meta.name; });
  return found == std::end(kClasses) ? nullptr : found;
}

void AddToNodeSelector(const Labels& labels, PodSpec& spec) {
  if (labels.empty()) return;
  NodeConstraints rules = *spec.node_constraints;
  for (const Label& label : labels) rules.selector.Require({.key = label.key, .values = {label.value}});
  std::ranges::sort(rules.selector.requirements);
  spec.node_constraints = std::move(rules);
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
  for (const Pod& pod : snapshot.pods) {
    if (!pod.spec->priority_class.empty()) LearnFrom(*pod.spec);
  }
}

void Admission::LearnFrom(const PodSpec& admitted) {
  // An input that has the system's classes has them all, so any other class that it lacks was deleted.
  const std::string& name = admitted.priority_class;
  if (admitted.priority && !name.empty() && !learnt_priorities_.contains(name) &&
      !objects_.Find<PriorityClass>("system-node-critical")) {
    learnt_priorities_[name] = {
        .meta = {.name = name}, .value = *admitted.priority, .never_preempts = admitted.never_preempts};
  }
  if (admitted.priority && !admitted.runtime_class.empty())
    learnt_runtimes_.try_emplace(admitted.runtime_class, RuntimeClass{.overhead = admitted.overhead});
}

const PriorityClass* Admission::FindPriorityClass(std::string_view name) const {
  if (name.empty()) {
    const PriorityClass* lowest = nullptr;
    for (const auto& [key, listed] : objects_.All<PriorityClass>()) {
      if (listed.global_default && (!lowest || listed.value < lowest->value)) lowest = &listed;
    }
    return lowest;
  }
  if (const auto* listed = objects_.Find<PriorityClass>(name)) return listed;
  const PriorityClass* system = FindSystemClass(name);
  return system ? system : FindOrNull(learnt_priorities_, name);
}

const Labels& Admission::NodeSelectorOf(std::string_view ns) const {
  static const Labels kNone;
  const auto* listed = objects_.Find<Namespace>(ns);
  return listed ? listed->node_selector : kNone;
}

Result<> Admission::SetPriority(const Pod& pod, PodSpec& spec) const {
  if (spec.priority) return {};
  const PriorityClass* found = FindPriorityClass(spec.priority_class);
  if (!found && (spec.priority_class.empty() || !pod.node_name.empty())) return {};
  if (!found) {
    return Fail(
        "spec.priorityClassName: there is no PriorityClass \"{}\"; add it to the input "
        "(kubectl get priorityclasses -o yaml), or mend the name",
        spec.priority_class);
  }
  spec.priority = found->value;
  spec.priority_class = found->meta.name;
  spec.never_preempts = spec.never_preempts || found->never_preempts;
  return {};
}

Result<> Admission::ApplyRuntimeClass(const Pod& pod, PodSpec& spec) const {
  if (spec.runtime_class.empty()) return {};
  const auto* runtime = objects_.Find<RuntimeClass>(spec.runtime_class);
  if (!runtime) runtime = FindOrNull(learnt_runtimes_, spec.runtime_class);
  if (!runtime && (!pod.node_name.empty() || !spec.overhead.empty())) return {};
  if (!runtime) {
    return Fail(
        "spec.runtimeClassName: there is no RuntimeClass \"{}\"; add it to the input "
        "(kubectl get runtimeclasses -o yaml), or mend the name",
        spec.runtime_class);
  }
  if (spec.overhead.empty()) spec.overhead = runtime->overhead;
  AddToNodeSelector(runtime->node_selector, spec);
  Tolerations tolerations = *spec.tolerations;
  for (const Toleration& toleration : runtime->tolerations) {
    if (!Contains(tolerations, toleration)) tolerations.push_back(toleration);
  }
  spec.tolerations = std::move(tolerations);
  return {};
}

bool Admission::MayChange(const Pod& pod) const {
  const PodSpec& spec = *pod.spec;
  const auto has_label_keys = [](const AffinityTerm& term) {
    return !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  };
  return (!spec.priority && (!spec.priority_class.empty() || FindPriorityClass(""))) || !spec.runtime_class.empty() ||
         !objects_.InNamespace<LimitRange>(pod.meta.ns).empty() || !NodeSelectorOf(pod.meta.ns).empty() ||
         std::ranges::any_of(spec.affinity, has_label_keys);
}

Result<> Admission::Admit(Pod& pod) const {
  if (!MayChange(pod)) return {};
  PodSpec spec = *pod.spec;
  STOWAGE_TRY(SetPriority(pod, spec));
  STOWAGE_TRY(ApplyRuntimeClass(pod, spec));
  for (const auto& [key, range] : objects_.InNamespace<LimitRange>(pod.meta.ns)) ApplyDefaults(range, spec);
  AddToNodeSelector(NodeSelectorOf(pod.meta.ns), spec);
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

std::optional<std::string> Admission::WhyRefused(const Pod& pod) const {
  const std::string& ns = pod.meta.ns;
  if (const auto* listed = objects_.Find<Namespace>(ns); listed && listed->meta.terminating)
    return fmt::format("namespace {} is being deleted", ns);
  for (const Requirement& own : pod.spec->node_constraints->selector.requirements) {
    const std::string* value = NodeSelectorOf(ns).Find(own.key);
    if (value && !own.Accepts(value))
      return fmt::format("its nodeSelector {} conflicts with {}={} of namespace {}", own.ToString(), own.key, *value,
                         ns);
  }
  if (std::optional<std::string> fault = WhyRequestExceedsLimit(*pod.spec)) return fault;
  for (const auto& [key, range] : objects_.InNamespace<LimitRange>(ns)) {
    if (std::optional<std::string> fault = WhyOutOfRange(range, *pod.spec)) return fault;
  }
  return std::nullopt;
}

std::optional<std::string> Admission::WhyRefused(const PersistentVolumeClaim& claim) const {
  for (const auto& [key, range] : objects_.InNamespace<LimitRange>(claim.meta.ns)) {
    if (std::optional<std::string> fault = WhyOutOfRange(range, claim)) return fault;
  }
  return std::nullopt;
}

}  // namespace stowage
