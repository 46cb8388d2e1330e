#include "controllers/autoscalers.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "controllers/manifests.h"
#include "controllers/replacement.h"

namespace stowage {
namespace {

// A template does not show what webhooks add, such as sidecars, but the replacement of a running replica does.
void AddWhatWebhooksAdd(const Schema& schema, size_t first_new, Snapshot& snapshot) {
  const auto owner_of = [](const Pod& pod) {
    const OwnerReference* owner = pod.meta.Controller();
    return owner ? WorkloadKey(owner->kind, pod.meta.ns, owner->name) : "";
  };
  FlatMap<std::string, std::vector<Pod*>> added;
  for (size_t i = first_new; i < snapshot.pods.size(); ++i)
    added[owner_of(snapshot.pods[i])].push_back(&snapshot.pods[i]);
  const ReplacementModel model(snapshot.objects, schema);
  for (size_t i = 0; i < first_new && !added.empty(); ++i) {
    const auto fellows = snapshot.pods[i].IsAvailable() ? added.find(owner_of(snapshot.pods[i])) : added.end();
    if (fellows == added.end()) continue;
    if (const auto replacement = model.For(snapshot.pods[i])) {
      for (Pod* pod : fellows->second) {
        PodSpec spec = *pod->spec;
        spec.containers = replacement->pod.spec->containers;
        spec.init_containers = replacement->pod.spec->init_containers;
        pod->spec = std::move(spec);
      }
    }
    added.erase(fellows);
  }
}

}  // namespace

Result<std::vector<ScaledWorkload>> ScaleToMaxima(const Schema& schema, Snapshot& snapshot,
                                                  std::vector<std::string>& warnings) {
  std::map<std::string, Workload> raised;
  std::vector<std::string> unknown;
  bool has_autoscaler = false;
  for (const auto& [key, autoscaler] : snapshot.objects.All<Autoscaler>()) {
    has_autoscaler = true;
    const Workload* target =
        snapshot.objects.FindWorkload(autoscaler.target_kind, autoscaler.meta.ns, autoscaler.target_name);
    if (!target || !target->HasTemplate()) {
      unknown.push_back(autoscaler.target_kind + " " + ObjectKey(autoscaler.meta.ns, autoscaler.target_name));
    } else if (autoscaler.max_replicas > target->replicas) {
      int32_t& replicas = raised.try_emplace(target->StoreKey(), *target).first->second.replicas;
      replicas = std::max(replicas, autoscaler.max_replicas);
    }
  }
  if (!has_autoscaler) return Fail("--scale hpa-max: the input has no HorizontalPodAutoscaler; add them to the dump");
  if (!unknown.empty()) {
    warnings.push_back(fmt::format("--scale leaves out {} whose template is not in the input, such as {}",
                                   Counted(unknown.size(), "autoscaled workload"), std::ranges::min(unknown)));
  }

  std::vector<ScaledWorkload> scaled;
  std::vector<const Workload*> workloads;
  for (const auto& [key, workload] : raised) {
    scaled.push_back({workload.Title(), snapshot.objects.Find<Workload>(key)->replicas, workload.replicas});
    snapshot.objects.Set(workload);
    workloads.push_back(&workload);
  }
  const size_t first_new = snapshot.pods.size();
  STOWAGE_TRY(AddMissingReplicas(workloads, Admission(snapshot), snapshot, warnings));
  BindImmediateClaims(snapshot.objects);
  AddWhatWebhooksAdd(schema, first_new, snapshot);
  return scaled;
}

}  // namespace stowage
