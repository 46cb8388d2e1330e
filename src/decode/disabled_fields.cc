#include "decode/disabled_fields.h"

#include <algorithm>
#include <vector>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage {
namespace {

bool Compares(const Toleration& toleration) { return toleration.comparison != Toleration::Comparison::kEqual; }
bool IsSidecarWithPorts(const Container& container) { return container.sidecar && !container.host_ports.empty(); }
bool HasLabelKeys(const AffinityTerm& term) {
  return !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
}
bool HasInclusionPolicy(const SpreadConstraint& each) { return !each.honors_node_affinity || each.honors_taints; }

bool DropFromPod(Pod& pod, const Features& features) {
  std::optional<PodSpec> spec = WithoutDisabledFields(*pod.spec, features);
  if (spec) pod.spec = std::move(*spec);
  return spec.has_value();
}

// `may_change` spares the copy of an object that would stay as it is.
template <class T, class MayChange>
void DropFromAll(ObjectStore& objects, const Features& features, MayChange may_change) {
  std::vector<Object> changed;
  for (const auto& [key, stored] : objects.All<T>()) {
    if (!may_change(stored)) continue;
    if (Object copy = stored; DropDisabledFields(copy, features)) changed.push_back(std::move(copy));
  }
  for (Object& object : changed) objects.Set(std::move(object));
}

}  // namespace

std::optional<PodSpec> WithoutDisabledFields(const PodSpec& spec, const Features& features) {
  using std::ranges::any_of;
  std::optional<PodSpec> edited;
  const auto edit = [&]() -> PodSpec& { return edited ? *edited : edited.emplace(spec); };

  if (!features.pod_level_resources && (!spec.pod_requests.empty() || !spec.pod_limits.empty()))
    edit().pod_requests = edit().pod_limits = {};
  if (!features.in_place_pod_vertical_scaling) {
    if (spec.IsResizing()) edit().ForgetResize();
  } else if (*spec.resize != Resize()) {
    Resize resize = *spec.resize;
    if (!features.resizes_compare_totals) resize.stages.clear();
    if (!features.in_place_pod_level_resources_vertical_scaling || !features.pod_level_resources)
      resize.pod_requests.reset();
    if (resize != *spec.resize) edit().resize = std::move(resize);
  }
  if (!features.sidecars_hold_host_ports && any_of(spec.init_containers, IsSidecarWithPorts)) {
    for (Container& container : edit().init_containers) container.host_ports.clear();
  }
  if (!features.taint_toleration_comparison_operators && any_of(*spec.tolerations, Compares)) {
    Tolerations tolerations = *spec.tolerations;
    std::erase_if(tolerations, Compares);
    edit().tolerations = std::move(tolerations);
  }
  if (!features.match_label_keys_in_pod_affinity && any_of(spec.affinity, HasLabelKeys)) {
    for (AffinityTerm& term : edit().affinity) term.match_label_keys = term.mismatch_label_keys = {};
  }
  if (!features.node_inclusion_policy_in_pod_topology_spread && any_of(spec.spread, HasInclusionPolicy)) {
    for (SpreadConstraint& constraint : edit().spread) {
      constraint.honors_node_affinity = true;
      constraint.honors_taints = false;
    }
  }
  return edited;
}

bool DropDisabledFields(Workload& workload, const Features& features) {
  return DropFromPod(workload.pod_template, features);
}

bool DropDisabledFields(Object& object, const Features& features) {
  if (auto* pod = object.Edit<Pod>()) return DropFromPod(*pod, features);
  if (auto* workload = object.Edit<Workload>()) return DropDisabledFields(*workload, features);
  if (auto* revision = object.Edit<ControllerRevision>()) return DropDisabledFields(revision->workload, features);
  auto* runtime = object.Edit<RuntimeClass>();
  return runtime && !features.taint_toleration_comparison_operators &&
         std::erase_if(runtime->tolerations, Compares) > 0;
}

void DropDisabledFields(ObjectStore& objects, const Features& features) {
  const auto may_change = [&](const Workload& each) {
    return WithoutDisabledFields(*each.pod_template.spec, features).has_value();
  };
  DropFromAll<Workload>(objects, features, may_change);
  DropFromAll<ControllerRevision>(objects, features, [&](const auto& each) { return may_change(each.workload); });
  DropFromAll<RuntimeClass>(objects, features, [](const auto& each) { return !each.tolerations.empty(); });
}

}  // namespace stowage
