#include "controllers/gaps.h"

#include <algorithm>
#include <map>

#include "base/flat_map.h"
#include "base/text.h"
#include "controllers/resource_claims.h"
#include "model/resource_claim.h"

namespace stowage {
namespace {

class GapFinder {
 public:
  explicit GapFinder(const ObjectStore& objects)
      : objects_(objects),
        has_storage_kinds_(HasEach<PersistentVolumeClaim, PersistentVolume, StorageClass, CsiNode>()) {
    for (const auto& [key, workload] : objects.All<Workload>()) workload_kinds_.insert(workload.kind);
  }

  void Check(const Pod& pod) {
    if (const OwnerReference* owner = pod.meta.Controller(); owner && !workload_kinds_.contains(owner->kind)) {
      if (owner->kind == "ReplicaSet") Note("ReplicaSets", "replicasets -A", pod);
      if (owner->kind == "StatefulSet") Note("StatefulSets", "statefulsets -A", pod);
    }
    if (!has_storage_kinds_) CheckVolumes(pod);
    for (const PodResourceClaim& entry : pod.spec->resource_claims) {
      if (!entry.template_name.empty())
        NoteIfNone<ResourceClaimTemplate>("ResourceClaimTemplates", "resourceclaimtemplates -A", pod);
    }
    if (!pod.node_name.empty() && FindUnallocatedClaim(pod, objects_) && !gaps_.contains("ResourceClaims")) {
      gaps_["ResourceClaims"] = fmt::format(
          "the input has no allocated ResourceClaim for bound pods such as {}, so their devices count as free; add "
          "the output of: kubectl get resourceclaims -A -o json",
          pod.meta.Key());
    }
    for (const AffinityTerm& term : pod.spec->affinity) {
      if (!term.pods.namespace_labels.requirements.empty()) NoteIfNone<Namespace>("Namespaces", "namespaces", pod);
    }
  }

  void Report(std::vector<std::string>& warnings) const {
    for (const auto& [kind, warning] : gaps_) warnings.push_back(warning);
  }

 private:
  template <class... T>
  bool HasEach() const {
    return (!objects_.All<T>().empty() && ...);
  }

  void CheckVolumes(const Pod& pod) {
    for (const std::string& name : pod.spec->claims) {
      NoteIfNone<PersistentVolumeClaim>("PersistentVolumeClaims", "pvc -A", pod);
      const auto* claim = objects_.Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, name));
      if (!claim) continue;
      if (claim->IsBound()) NoteIfNone<PersistentVolume>("PersistentVolumes", "pv", pod);
      if (!claim->IsBound() && !claim->ClassName().empty())
        NoteIfNone<StorageClass>("StorageClasses", "storageclasses", pod);
      const auto* volume = objects_.Find<PersistentVolume>(claim->spec.volume_name);
      const auto* storage_class = objects_.Find<StorageClass>(claim->ClassName());
      if (volume ? volume->disk.has_value() : storage_class && storage_class->Provisions()) {
        NoteIfNone<CsiNode>("CSINodes", "csinodes", pod);
      }
    }
  }

  template <class T>
  void NoteIfNone(std::string_view kind, std::string_view resource, const Pod& pod) {
    if (objects_.All<T>().empty()) Note(kind, resource, pod);
  }

  void Note(std::string_view kind, std::string_view resource, const Pod& pod) {
    if (gaps_.contains(kind)) return;
    gaps_[kind] = fmt::format(
        "the input has no {}, but pods such as {} depend on them; add the output of: kubectl get {} -o json", kind,
        pod.meta.Key(), resource);
  }

  const ObjectStore& objects_;
  bool has_storage_kinds_;  // Then no claim needs looking up.
  FlatSet<std::string> workload_kinds_;
  std::map<std::string_view, std::string> gaps_;
};

}  // namespace

void FindGaps(const Snapshot& snapshot, std::vector<std::string>& warnings) {
  FlatSet<std::string_view> node_names(snapshot.nodes.size());
  for (const Node& node : snapshot.nodes) node_names.insert(node.meta.name);
  if (node_names.empty()) warnings.emplace_back("the input has no Nodes; add the output of: kubectl get nodes -o json");

  GapFinder finder(snapshot.objects);
  std::vector<const Pod*> strays;
  for (const Pod& pod : snapshot.pods) {
    if (pod.IsFinished()) continue;
    finder.Check(pod);
    if (!pod.node_name.empty() && !node_names.contains(pod.node_name)) strays.push_back(&pod);
  }
  finder.Report(warnings);
  if (!strays.empty() && !node_names.empty()) {
    warnings.push_back(fmt::format("left out {} on nodes that are not in the input, such as {} on {}",
                                   Counted(strays.size(), "pod"), strays[0]->meta.Key(), strays[0]->node_name));
  }
}

}  // namespace stowage
