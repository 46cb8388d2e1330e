#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "controllers/manifests.h"
#include "controllers/pod_identity.h"
#include "controllers/templates.h"
#include "decode/caveats.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

void AddClaimIfMissing(PersistentVolumeClaim claim, const Admission& admission, ObjectStore& objects) {
  if (objects.Find<PersistentVolumeClaim>(claim.meta.Key())) return;
  admission.Admit(claim);
  objects.Set(std::move(claim));
}

// What one workload lacks.
struct Shortage {
  const Workload* workload;
  Pod replica;
  size_t count = 0;
  std::vector<const Node*> unserved;  // For a DaemonSet.
};

class ReplicaMaker {
 public:
  ReplicaMaker(const Admission& admission, Snapshot& snapshot) : admission_(admission), snapshot_(snapshot) {
    for (Pod& pod : snapshot.pods) {
      taken_.insert(pod.meta.Key());
      if (pod.IsFinished()) finished_[pod.meta.Key()] = &pod;
      if (pod.IsFinished() || pod.meta.terminating) continue;
      by_namespace_[pod.meta.ns].push_back(&pod);
      for (const Label& label : pod.meta.labels)
        by_label_[LabelKey(pod.meta.ns, label.key, label.value)].push_back(&pod);
    }
  }

  Result<Shortage> Assess(const Workload& workload, std::vector<std::string>& warnings) {
    const std::vector<const Pod*> existing = ExistingReplicas(workload);
    Shortage shortage{&workload, workload.pod_template, static_cast<size_t>(workload.replicas)};
    SetOwner(workload, existing, shortage.replica);
    STOWAGE_TRY(admission_.Admit(shortage.replica));
    if (auto caveat = CaveatOfRollout(workload, *shortage.replica.spec, existing)) {
      // It says more than the one that was given when the manifest replaced a stored workload.
      std::erase_if(warnings,
                    [&](const std::string& each) { return each.starts_with(workload.Title() + ": its new"); });
      warnings.push_back(std::move(*caveat));
    }
    if (workload.kind == "StatefulSet") stateful_sets_[workload.meta.Key()] = &workload;
    if (workload.kind == "DaemonSet") {
      AddDaemonTolerations(shortage.replica);
      shortage.unserved = UnservedNodes(snapshot_.nodes, existing, *shortage.replica.spec);
      shortage.count = shortage.unserved.size();
    } else if (workload.kind != "StatefulSet") {
      shortage.count -= std::min(shortage.count, existing.size());
    }
    return shortage;
  }

  void MakeUp(const Shortage& shortage) {
    const Workload& workload = *shortage.workload;
    if (workload.kind == "DaemonSet") return AddDaemons(shortage);
    if (workload.kind == "StatefulSet") return AddOrdinals(shortage);
    for (size_t number = 1, added = 0; added < shortage.count; ++number) {
      added += AddIfNameIsFree(shortage, fmt::format("{}-{}", workload.meta.name, number)) ? 1 : 0;
    }
  }

 private:
  static uint64_t LabelKey(std::string_view ns, std::string_view key, std::string_view value) {
    return MixHash(MixHash(HashText(ns), HashText(key)), HashText(value));
  }

  std::vector<const Pod*> ExistingReplicas(const Workload& workload) {
    const std::vector<const Pod*>* candidates = &by_namespace_[workload.meta.ns];
    for (const Requirement& each : workload.selector.requirements) {
      if (each.op != Requirement::Operator::kIn || each.values.size() != 1) continue;
      const auto* labelled = FindOrNull(by_label_, LabelKey(workload.meta.ns, each.key, each.values[0]));
      if (!labelled) return {};
      if (labelled->size() < candidates->size()) candidates = labelled;
    }
    std::vector<const Pod*> replicas;
    std::ranges::copy_if(*candidates, std::back_inserter(replicas), [&](const Pod* pod) {
      return pod->meta.ns == workload.meta.ns && workload.selector.Matches(pod->meta.labels) && MayOwn(workload, *pod);
    });
    return replicas;
  }

  // Selectors overlap, as a canary's does with its main Deployment's, so a pod's own controller decides.
  bool MayOwn(const Workload& workload, const Pod& pod) const {
    const OwnerReference* owner = pod.meta.Controller();
    if (!owner) return true;
    if (workload.kind != "Deployment") return owner->kind == workload.kind && owner->name == workload.meta.name;
    if (owner->kind != "ReplicaSet") return false;
    const Workload* replica_set = snapshot_.objects.FindWorkload(owner->kind, pod.meta.ns, owner->name);
    if (const OwnerReference* above = replica_set ? replica_set->meta.Controller() : nullptr)
      return above->name == workload.meta.name;
    return owner->name == workload.meta.name || owner->name.substr(0, owner->name.rfind('-')) == workload.meta.name;
  }

  // A Deployment's new pods join the ReplicaSet of its newest pod, or one that is made for them.
  void SetOwner(const Workload& workload, const std::vector<const Pod*>& existing, Pod& replica) {
    replica.meta.owners = {{.kind = workload.kind, .name = workload.meta.name, .controller = true}};
    if (workload.kind != "Deployment") return;
    const auto newest = std::ranges::max_element(existing, {}, [](const Pod* pod) { return pod->meta.created; });
    const ObjectMeta* model = newest == existing.end() ? nullptr : &(*newest)->meta;
    const std::string* known_hash = model ? model->labels.Find(kTemplateHashLabel) : nullptr;
    const std::string hash = known_hash ? *known_hash : fmt::format("{:08x}", HashText(workload.meta.Key()) >> 32U);
    replica.meta.labels = replica.meta.labels.With(kTemplateHashLabel, hash);
    replica.meta.owners = {{.kind = "ReplicaSet", .name = workload.meta.name + "-" + hash, .controller = true}};
    if (known_hash && model->Controller()) replica.meta.owners = {*model->Controller()};

    const std::string& name = replica.meta.owners[0].name;
    if (snapshot_.objects.FindWorkload("ReplicaSet", workload.meta.ns, name)) return;
    Workload replica_set = workload;
    replica_set.kind = "ReplicaSet";
    replica_set.meta.name = name;
    replica_set.meta.owners = {{.kind = workload.kind, .name = workload.meta.name, .controller = true}};
    replica_set.pod_template.meta.labels = replica.meta.labels;
    replica_set.selector.Require({.key = std::string(kTemplateHashLabel), .values = {hash}});
    snapshot_.objects.Set(std::move(replica_set));
  }

  void AddOrdinals(const Shortage& shortage) {
    const Workload& workload = *shortage.workload;
    for (int64_t ordinal = workload.first_ordinal; ordinal - workload.first_ordinal < workload.replicas; ++ordinal)
      AddIfNameIsFree(shortage, fmt::format("{}-{}", workload.meta.name, ordinal));
  }

  void AddDaemons(const Shortage& shortage) {
    for (const Node* node : shortage.unserved) {
      Pod* pod = nullptr;
      for (std::string name = shortage.workload->meta.name + "-" + node->meta.name; !pod; name += "-1")
        pod = AddIfNameIsFree(shortage, name);
      TieToNode(*pod, node->meta.name);
    }
  }

  // Other pods' names are our own invention, so they make way for a StatefulSet's.
  bool IsOrdinalsName(std::string_view key) const {
    const size_t dash = key.rfind('-');
    const Workload* const* owner = FindOrNull(stateful_sets_, key.substr(0, dash));
    const int64_t ordinal = OrdinalOf(key).value_or(-1);
    return owner && ordinal >= (*owner)->first_ordinal && ordinal - (*owner)->first_ordinal < (*owner)->replicas;
  }

  Pod* AddIfNameIsFree(const Shortage& shortage, const std::string& name) {
    const std::string key = ObjectKey(shortage.replica.meta.ns, name);
    const bool is_stateful = shortage.workload->kind == "StatefulSet";
    if (!is_stateful && IsOrdinalsName(key)) return nullptr;
    // A StatefulSet deletes a finished pod and makes it again under the same name.
    Pod* const* finished = is_stateful ? FindOrNull(finished_, key) : nullptr;
    if (!finished && !taken_.insert(key).second) return nullptr;
    Replica replica = MakeReplica(shortage.replica, *shortage.workload, name);
    for (PersistentVolumeClaim& claim : replica.claims)
      AddClaimIfMissing(std::move(claim), admission_, snapshot_.objects);
    Pod& pod = finished ? **finished : snapshot_.pods.emplace_back();
    pod = std::move(replica.pod);
    return &pod;
  }

  const Admission& admission_;
  Snapshot& snapshot_;
  FlatSet<std::string> taken_;
  FlatMap<std::string, const Workload*> stateful_sets_;
  FlatMap<std::string, Pod*> finished_;
  FlatMap<std::string, std::vector<const Pod*>> by_namespace_;
  FlatMap<uint64_t, std::vector<const Pod*>> by_label_;
};

}  // namespace

void AddEphemeralClaims(const Pod& pod, const Admission& admission, ObjectStore& objects) {
  for (const ClaimTemplate& volume : pod.spec->ephemeral_volumes) {
    AddClaimIfMissing({.meta = {.ns = pod.meta.ns, .name = volume.EphemeralName(pod.meta.name)}, .spec = volume.spec},
                      admission, objects);
  }
}

Result<> AddMissingReplicas(const std::vector<const Workload*>& manifests, const Admission& admission,
                            Snapshot& snapshot, std::vector<std::string>& warnings) {
  if (manifests.empty()) return {};
  ReplicaMaker maker(admission, snapshot);
  // All are counted before any is made, so that too many are refused before they take up memory.
  std::vector<Shortage> shortages;
  size_t total = 0;
  for (const Workload* workload : manifests) {
    Result<Shortage> shortage = maker.Assess(*workload, warnings);
    total += shortage ? shortage->count : 0;
    if (total > limits::kReplicas) {
      shortage = Fail("spec.replicas: the manifests ask for over {} pods, which is the limit", limits::kReplicas);
    }
    if (!shortage) return Fail("{} {}: {}", workload->kind, workload->meta.Key(), shortage.error().message);
    shortages.push_back(std::move(*shortage));
  }
  for (const Shortage& shortage : shortages) maker.MakeUp(shortage);
  return {};
}

}  // namespace stowage
