#include "rehearsal/creation.h"

#include "controllers/pod_identity.h"
#include "controllers/replacement.h"
#include "controllers/templates.h"

namespace stowage {
namespace {

Obstacle CheckQuotas(const Quotas& quotas, const Quotas::Charge& charge) {
  std::optional<std::string> refusal = quotas.WhyRefused(charge);
  if (!refusal) return {};
  return {charge.fault ? Obstacle::Kind::kRefused : Obstacle::Kind::kQuota, std::move(*refusal)};
}

// The owner's newest pod shows what webhooks add. A new ReplicaSet learns that from an older one.
std::optional<Precedent> FindPrecedent(const Rehearsal& rehearsal, OwnerId id) {
  const Owner& owner = rehearsal.owner(id);
  const Owner* parent = owner.parent ? &rehearsal.owner(*owner.parent) : nullptr;
  const Owner* witness = &owner;
  if (!owner.newest && parent && parent->kind == "Deployment") {
    for (const OwnerId sibling : parent->children) {
      if (rehearsal.owner(sibling).newest) witness = &rehearsal.owner(sibling);
    }
  }
  if (!witness->newest) return std::nullopt;
  const Pod& pod = rehearsal.cluster().pod(*witness->newest);
  if (witness->stored && witness->stored->HasTemplate())
    return PrecedentOf(pod, *witness->stored, rehearsal.cluster().objects());
  if (parent && parent->stored && parent->stored->HasTemplate()) return Precedent{&pod, parent->stored};
  return std::nullopt;
}

Prototype BuildPrototype(const Rehearsal& rehearsal, OwnerId id, const Workload& source) {
  const Owner& owner = rehearsal.owner(id);
  const Cluster& cluster = rehearsal.cluster();
  const std::optional<Precedent> precedent = FindPrecedent(rehearsal, id);
  Admission admission(cluster.objects());
  const std::string& priority_class = source.pod_template.spec->priority_class;
  if (!priority_class.empty() && !cluster.objects().Find<PriorityClass>(priority_class)) {
    for (const PodClass& other : cluster.classes().all()) {
      if (other.spec->priority_class == priority_class) admission.LearnFrom(*other.spec);
    }
  }
  Result<Pod> pod = MakePrototype(source, precedent, admission, rehearsal.scheduler().schema());
  if (!pod) return {.refusal = pod.error().message};
  if (owner.kind != "Pod") pod->meta.owners = {{.kind = owner.kind, .name = owner.name, .controller = true}};
  const bool is_new_revision = !precedent || precedent->source->digest != source.digest;
  if (is_new_revision && (owner.kind == "StatefulSet" || owner.kind == "DaemonSet"))
    pod->meta.labels = pod->meta.labels.With(kRevisionHashLabel, fmt::format("{:x}", source.digest.hash));
  std::optional<std::string> refusal = admission.WhyRefused(*pod);
  return {std::move(*pod), std::move(refusal)};
}

const Prototype& PrototypeOf(Rehearsal& rehearsal, OwnerId id, const Workload& source) {
  const auto [entry, is_new] = rehearsal.prototypes().try_emplace({id, &source});
  if (is_new) entry->second = BuildPrototype(rehearsal, id, source);
  return entry->second;
}

Obstacle AddIfWithinQuota(Rehearsal& rehearsal, OwnerId id, Pod pod, const NewPod& wanted) {
  const Quotas& quotas = rehearsal.QuotasOf(pod.meta.ns);
  if (Obstacle obstacle = CheckQuotas(quotas, quotas.ChargeOf(*pod.spec))) return obstacle;
  if (wanted.node) TieToNode(pod, rehearsal.cluster().nodes().NameOf(*wanted.node));
  rehearsal.AddPod(std::move(pod), id, wanted.source);
  return {};
}

Obstacle CreateCopy(Rehearsal& rehearsal, OwnerId id, const NewPod& wanted) {
  const Cluster& cluster = rehearsal.cluster();
  Replacement copy =
      ReplacementModel(cluster.objects(), rehearsal.scheduler().schema()).CopyOf(cluster.pod(*wanted.like));
  rehearsal.QuotasOf(copy.pod.meta.ns);  // It counts the claims that there are so far.
  for (Object& object : copy.objects) rehearsal.trial().SetObject(std::move(object));
  return AddIfWithinQuota(rehearsal, id, std::move(copy.pod), wanted);
}

Obstacle CreateFromTemplate(Rehearsal& rehearsal, OwnerId id, const NewPod& wanted) {
  const Owner& owner = rehearsal.owner(id);
  const Prototype& prototype = PrototypeOf(rehearsal, id, *wanted.source);
  if (prototype.refusal) return {Obstacle::Kind::kRefused, *prototype.refusal};
  const std::string made_up = fmt::format("{}-new-{}", owner.name, owner.pods.size() + 1);
  Replica replica = MakeReplica(prototype.pod, *owner.workload, wanted.name.empty() ? made_up : wanted.name, made_up);
  // A StatefulSet makes its claims before the pod, and keeps them. Ephemeral ones are made only for a pod that exists.
  const size_t kept_claims = owner.workload->claim_templates.size();
  Quotas& quotas = rehearsal.QuotasOf(owner.ns);
  for (size_t i = 0; i < replica.claims.size(); ++i) {
    if (Obstacle obstacle = i == kept_claims ? CheckQuotas(quotas, quotas.ChargeOf(*replica.pod.spec)) : Obstacle())
      return obstacle;
    if (Obstacle obstacle = CreateClaim(rehearsal, std::move(replica.claims[i]))) return obstacle;
  }
  return AddIfWithinQuota(rehearsal, id, std::move(replica.pod), wanted);
}

}  // namespace

bool CreatePod(Rehearsal& rehearsal, OwnerId owner, const NewPod& wanted) {
  Obstacle obstacle = (wanted.source ? CreateFromTemplate : CreateCopy)(rehearsal, owner, wanted);
  if (!obstacle) return true;
  if (obstacle.kind == Obstacle::Kind::kQuota) rehearsal.AwaitQuota(owner);
  obstacle.reason = "new pods are refused: " + obstacle.reason;
  rehearsal.Edit(owner).obstacle = std::move(obstacle);
  return false;
}

Obstacle CreateClaim(Rehearsal& rehearsal, PersistentVolumeClaim claim) {
  const ObjectStore& objects = rehearsal.cluster().objects();
  if (objects.Find<PersistentVolumeClaim>(claim.meta.Key())) return {};
  const Admission admission(objects);
  admission.Admit(claim);
  if (std::optional<std::string> refusal = admission.WhyRefused(claim))
    return {Obstacle::Kind::kRefused, std::move(*refusal)};
  Quotas& quotas = rehearsal.QuotasOf(claim.meta.ns);
  const Quotas::Charge charge = quotas.ChargeOf(claim.spec);
  if (Obstacle obstacle = CheckQuotas(quotas, charge)) return obstacle;
  quotas.Add(charge);

  const std::string class_name(claim.ClassName());
  const auto* storage_class = objects.Find<StorageClass>(class_name);
  if (storage_class && !storage_class->waits_for_consumer && storage_class->Provisions()) {
    if (const auto& keys = rehearsal.baseline().TopologyKeysOf(class_name); keys && !keys->empty()) {
      rehearsal.warnings.insert(fmt::format(
          "StorageClass {} makes a volume before its pod is scheduled, in a place that nobody can foretell; new "
          "volumes are taken to be where their pods fit",
          class_name));
    }
  }
  for (Object& object : ImmediateBinder(objects).Bind(std::move(claim))) rehearsal.trial().SetObject(std::move(object));
  return {};
}

Obstacle AdmitWorkload(Rehearsal& rehearsal, const std::string& ns, std::string_view kind) {
  Quotas& quotas = rehearsal.QuotasOf(ns);
  const Quotas::Charge charge = quotas.ChargeOfWorkload(kind);
  Obstacle obstacle = CheckQuotas(quotas, charge);
  if (obstacle) {
    obstacle.reason = fmt::format("a new {} is refused: {}", kind, obstacle.reason);
  } else {
    quotas.Add(charge);
  }
  return obstacle;
}

}  // namespace stowage
