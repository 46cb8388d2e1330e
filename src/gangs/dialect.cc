#include "gangs/dialect.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "gangs/dialects/readers.h"

namespace stowage {
namespace {

// Volcano's and KAI's controllers put their annotations on any pod, so what a person wrote goes first.
constexpr std::array kDialects = {&kKubernetesDialect,  &kWorkloadDialect, &kCoschedulingDialect,
                                  &kKoordinatorDialect, &kVolcanoDialect,  &kKaiDialect};

constexpr std::string_view kPreferredTopologyAnnotation = "kueue.x-k8s.io/podset-preferred-topology";
constexpr std::string_view kSliceTopologyAnnotation = "kueue.x-k8s.io/podset-slice-required-topology";

// The joining labels or annotations of all dialects. Nearly every other key is told apart by its length alone.
class JoiningKeys {
 public:
  explicit JoiningKeys(std::span<const std::string_view> Dialect::* keys) {
    for (const Dialect* dialect : kDialects) {
      for (const std::string_view key : dialect->*keys) {
        keys_.push_back(key);
        lengths_ |= Bit(key);
      }
    }
  }

  bool AnyIn(const Labels& labels) const {
    return std::ranges::any_of(
        labels, [&](const Label& label) { return (lengths_ & Bit(label.key)) != 0 && Contains(keys_, label.key); });
  }

 private:
  static uint64_t Bit(std::string_view key) { return uint64_t{1} << (key.size() % 64); }

  std::vector<std::string_view> keys_;
  uint64_t lengths_ = 0;
};

Object DecodeSucceededPod(Field /*object*/, ObjectMeta meta, const Schema& /*schema*/) {
  // Only dialects that join by label or annotation count such pods, so the spec need not be read.
  const Pod pod{.meta = std::move(meta)};
  SucceededPod succeeded{.meta = {.ns = pod.meta.ns, .name = pod.meta.name}};
  if (const std::optional<Membership> membership = MembershipOf(pod)) {
    succeeded.group_key = membership->GroupKey(pod.meta.ns);
    succeeded.role = membership->role;
  }
  return succeeded;
}

}  // namespace

constexpr KindInfo kSucceededPodKind = {"v1", "Pod", "pods", true, DecodeSucceededPod};

std::span<const Dialect* const> Dialects() { return kDialects; }

std::string PodGroup::KeyOf(const Dialect& dialect, std::string_view ns, std::string_view name) {
  return fmt::format("{}/{}/{}", dialect.name, ns, name);
}

std::string Membership::GroupKey(std::string_view ns) const {
  std::string key = PodGroup::KeyOf(*dialect, ns, name);
  return part.empty() ? key : fmt::format("{}/{}/{}", key, part, replica);
}

std::vector<std::string_view> GroupAnnotations() {
  std::vector<std::string_view> keys = {kRequiredTopologyAnnotation, kPreferredTopologyAnnotation,
                                        kSliceTopologyAnnotation};
  for (const Dialect* dialect : kDialects) {
    keys.insert(keys.end(), dialect->joining_annotations.begin(), dialect->joining_annotations.end());
    keys.insert(keys.end(), dialect->other_annotations.begin(), dialect->other_annotations.end());
  }
  return keys;
}

bool MayNameGroup(const PodMarks& pod) {
  static const JoiningKeys kLabels(&Dialect::joining_labels);
  static const JoiningKeys kAnnotations(&Dialect::joining_annotations);
  return !pod.spec.scheduling_group.empty() || !pod.spec.workload_ref.empty() || kLabels.AnyIn(pod.labels) ||
         kAnnotations.AnyIn(pod.annotations);
}

std::optional<Membership> MembershipOf(const PodMarks& pod) {
  if (!MayNameGroup(pod)) return std::nullopt;
  for (const Dialect* dialect : kDialects) {
    if (std::optional<Membership> membership = dialect->membership(pod)) {
      membership->dialect = dialect;
      return membership;
    }
  }
  return std::nullopt;
}

void ReadMember(const PodMarks& pod, GroupRules& rules) {
  if (const std::string_view key = pod.annotations.Value(kRequiredTopologyAnnotation); !key.empty()) {
    if (rules.required_topology.empty()) rules.required_topology = key;
    if (rules.required_topology != key) {
      rules.fault = fmt::format("it requires two topologies, {} and {}; give all its members the same one",
                                rules.required_topology, key);
    }
  }
  if (rules.preferred_topology.empty()) rules.preferred_topology = pod.annotations.Value(kPreferredTopologyAnnotation);
  if (pod.annotations.Has(kSliceTopologyAnnotation))
    Ignore(rules, kSliceTopologyAnnotation, "slices stay together only where Kueue gives them node selectors");
  const auto names_group = [&](const Dialect* dialect) { return dialect->membership(pod).has_value(); };
  if (const auto first = std::ranges::find_if(kDialects, names_group); first != kDialects.end()) {
    if (const auto second = std::find_if(std::next(first), kDialects.end(), names_group); second != kDialects.end())
      Ignore(rules, fmt::format("its pods' {} group", (*second)->name), "a pod can be in only one group");
  }
}

Pod WithoutGroup(Pod pod) {
  for (const Dialect* dialect : kDialects) {
    for (const std::string_view key : dialect->joining_labels) pod.meta.labels = pod.meta.labels.Without(key);
    for (const std::string_view key : dialect->joining_annotations)
      pod.meta.annotations = pod.meta.annotations.Without(key);
  }
  PodSpec spec = *pod.spec;
  spec.scheduling_group.clear();
  spec.workload_ref.clear();
  pod.spec = std::move(spec);
  return pod;
}

}  // namespace stowage
