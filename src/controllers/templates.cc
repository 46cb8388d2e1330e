#include "controllers/templates.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/pod_identity.h"
#include "controllers/webhooks.h"

namespace stowage {
namespace {

const Workload* FindRevision(std::string_view ns, std::string_view name, const ObjectStore& objects) {
  const auto* revision = objects.Find<ControllerRevision>(ObjectKey(ns, name));
  return revision && revision->workload.HasTemplate() ? &revision->workload : nullptr;
}

}  // namespace

const Workload* FindController(const ObjectMeta& pod, const ObjectStore& objects) {
  const OwnerReference* owner = pod.Controller();
  return owner ? objects.FindWorkload(owner->kind, pod.ns, owner->name) : nullptr;
}

Precedent PrecedentOf(const Pod& pod, const Workload& owner, const ObjectStore& objects) {
  // Nothing changes the template of a Job, or of a Deployment's ReplicaSet.
  if (owner.kind == "Job" || owner.pod_template.meta.labels.Has(kTemplateHashLabel)) return {&pod, &owner, true};
  const std::string* hash = pod.meta.labels.Find(kRevisionHashLabel);
  if (!hash) return {&pod, &owner};
  const std::string name = owner.kind == "DaemonSet" ? owner.meta.name + "-" + *hash : *hash;
  const std::string& newest = owner.stateful_set.update_revision;
  const Workload* revision = FindRevision(pod.meta.ns, name, objects);
  if (revision && revision->digest != owner.digest) return {&pod, revision, true, true};
  if (revision || name == newest) return {&pod, &owner, true};
  return {&pod, &owner, false, !newest.empty()};
}

const Workload* CurrentRevisionOf(const Workload& stateful_set, const ObjectStore& objects) {
  const StatefulSetDetails& status = stateful_set.stateful_set;
  if (status.current_revision == status.update_revision) return &stateful_set;
  return FindRevision(stateful_set.meta.ns, status.current_revision, objects);
}

Result<Pod> MakePrototype(const Workload& source, const std::optional<Precedent>& precedent, Admission admission,
                          const Schema& schema) {
  Pod prototype = source.pod_template;
  if (precedent) {
    admission.LearnFrom(*precedent->pod->spec);
    KeepWebhookAdditions(*precedent, source, schema, prototype);
  }
  STOWAGE_TRY(admission.Admit(prototype));
  if (precedent) KeepWebhookDefaults(*precedent, prototype);
  if (source.kind == "DaemonSet") AddDaemonTolerations(prototype);
  if (precedent && prototype.spec == precedent->pod->spec) prototype.spec = precedent->pod->spec;
  return prototype;
}

Replica MakeReplica(const Pod& prototype, const Workload& owner, std::string name, std::string_view claim_prefix) {
  Replica replica{prototype};
  Pod& pod = replica.pod;
  pod.meta.name = std::move(name);
  if (owner.kind == "StatefulSet") AddStatefulLabels(pod);
  if (owner.claim_templates.empty() && pod.spec->ephemeral_volumes.empty()) return replica;

  PodSpec spec = *pod.spec;
  const auto claim = [&](std::string claim_name, const ClaimSpec& claim_spec) {
    std::erase(spec.claims, claim_name);
    spec.claims.push_back(claim_name);
    replica.claims.push_back({.meta = {.ns = pod.meta.ns, .name = std::move(claim_name)}, .spec = claim_spec});
  };
  for (const ClaimTemplate& each : owner.claim_templates) claim(each.StatefulName(pod.meta.name), each.spec);
  for (const ClaimTemplate& each : spec.ephemeral_volumes)
    claim(each.EphemeralName(claim_prefix.empty() ? pod.meta.name : claim_prefix), each.spec);
  pod.spec = std::move(spec);
  return replica;
}

Pod WithoutEphemeralClaims(Pod pod) {
  if (pod.spec->ephemeral_volumes.empty()) return pod;
  PodSpec spec = *pod.spec;
  spec.claims.resize(spec.claims.size() -
                     std::min(spec.claims.size(), spec.ephemeral_volumes.size()));  // They are last.
  pod.spec = std::move(spec);
  return pod;
}

std::optional<int64_t> OrdinalOf(std::string_view pod_name) {
  return ParseInteger(pod_name.substr(pod_name.rfind('-') + 1));
}

}  // namespace stowage
