#include "controllers/replacement.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/jobs.h"
#include "controllers/pod_identity.h"
#include "controllers/quota.h"
#include "controllers/templates.h"

namespace stowage {
namespace {

tl::unexpected<NoReplacement> None(NoReplacement::Kind kind, std::string reason) {
  return tl::unexpected(NoReplacement{kind, std::move(reason)});
}

// The pod's place among its StatefulSet's replicas, from 0.
int64_t PositionIn(const Workload& stateful_set, const Pod& pod) {
  return OrdinalOf(pod.meta.name).value_or(stateful_set.first_ordinal) - stateful_set.first_ordinal;
}

std::optional<std::string> WhyNotWanted(const Pod& pod, const Workload& owner, const ObjectStore& objects) {
  const auto because = [](const Workload& workload, std::string_view state) {
    return fmt::format("its {} {}", workload.Title(), state);
  };
  for (const Workload* each : {&owner, FindController(owner.meta, objects)}) {
    if (each && each->meta.terminating) return because(*each, "is being deleted");
  }
  if (owner.kind == "Job") {
    if (owner.job.suspended) return because(owner, "is suspended");
    if (owner.job.is_complete || owner.job.has_failed) return because(owner, "has finished");
    if (PodsWantedBy(owner.job) == 0) return because(owner, "starts no more pods");
  }
  if (owner.kind != "DaemonSet" && owner.replicas == 0) return because(owner, "is scaled to zero");
  if (owner.kind == "StatefulSet" && owner.gives_replicas &&
      (PositionIn(owner, pod) < 0 || PositionIn(owner, pod) >= owner.replicas)) {
    return because(owner, "is scaled down past it");
  }
  return std::nullopt;
}

// The old pod's ephemeral claims linger for as long as it does, so the new ones need other names.
std::string FreeClaimPrefix(const Pod& prototype, const Pod& old, const ObjectStore& objects) {
  std::string prefix = old.meta.name;
  const auto is_taken = [&](const ClaimTemplate& volume) {
    return objects.Find<PersistentVolumeClaim>(ObjectKey(old.meta.ns, volume.EphemeralName(prefix))) != nullptr;
  };
  while (std::ranges::any_of(prototype.spec->ephemeral_volumes, is_taken)) prefix += "-next";
  return prefix;
}

const PersistentVolume* VolumeOfClaim(const PersistentVolumeClaim* claim, const ObjectStore& objects) {
  return claim ? objects.Find<PersistentVolume>(claim->spec.volume_name) : nullptr;
}

// Adds a new ephemeral claim. `before` is the old pod's claim for that volume, if it has one.
void AddEphemeralClaim(PersistentVolumeClaim claim, const PersistentVolumeClaim* before, const ObjectStore& objects,
                       ImmediateBinder& binder, Replacement& replacement) {
  if (!claim.spec.storage_class && before) claim.spec.storage_class = before->spec.storage_class;
  const auto* storage_class = objects.Find<StorageClass>(claim.ClassName());
  const PersistentVolume* old_volume = VolumeOfClaim(before, objects);
  std::vector<Object> made;
  if (old_volume && (!storage_class || (!storage_class->waits_for_consumer && storage_class->Provisions()))) {
    // The provisioner chooses where the volume is before any node is chosen. The old one's place is the best guess.
    PersistentVolume volume = *old_volume;
    volume.meta.name += "-" + claim.meta.name;
    volume.claim_uid.clear();
    if (volume.disk) volume.disk->id = volume.meta.name;
    if (volume.node_affinity || volume.meta.labels.Has(kZoneLabel)) {
      replacement.unknown_landing = fmt::format(
          "its ephemeral volume of class {} is made before the pod is scheduled, in a place that nobody can foretell",
          claim.ClassName());
    }
    made = BoundPair(std::move(claim), std::move(volume));
  } else {
    made = binder.Bind(std::move(claim));
  }
  replacement.objects.insert(replacement.objects.end(), made.begin(), made.end());
}

}  // namespace

Pod Unbound(const Pod& pod, const Schema& schema) {
  Pod unbound{.meta = pod.meta, .spec = pod.spec};
  unbound.meta.terminating = false;
  unbound.meta.annotations = schema.WithoutAllocations(pod.meta.annotations);
  if (pod.spec->IsResizing() || !pod.spec->resource_claims.empty()) {
    PodSpec spec = *pod.spec;
    spec.ForgetResize();
    spec.ForgetGeneratedClaims();
    unbound.spec = std::move(spec);
  }
  return unbound;
}

Replacement ReplacementModel::Finish(const Pod& prototype, const Workload& owner, const Pod& old) const {
  const std::string prefix = FreeClaimPrefix(prototype, old, objects_);
  Replica replica = MakeReplica(prototype, owner, old.meta.name, prefix);
  Replacement replacement{.pod = std::move(replica.pod), .waits_for_old_pod = old.meta.HasOwnerOfKind("StatefulSet")};
  ImmediateBinder binder(objects_);
  // Its StatefulSet's claims come first. The old pod has them, so one that the input lacks is not made up.
  for (PersistentVolumeClaim& claim : std::span(replica.claims).subspan(owner.claim_templates.size())) {
    const std::string old_name = old.meta.name + claim.meta.name.substr(prefix.size());
    Admission(objects_).Admit(claim);
    AddEphemeralClaim(std::move(claim), objects_.Find<PersistentVolumeClaim>(ObjectKey(old.meta.ns, old_name)),
                      objects_, binder, replacement);
  }
  return replacement;
}

Replacement ReplacementModel::CopyOf(const Pod& pod) const {
  static const Workload kNoOwner;
  Replacement copy = Finish(WithoutEphemeralClaims(Unbound(pod, schema_)), kNoOwner, pod);
  copy.guessed = true;
  return copy;
}

Result<Replacement> ReplacementModel::FromTemplate(const Pod& pod, const Workload& owner,
                                                   const Workload& source) const {
  const Admission admission(objects_);
  STOWAGE_ASSIGN(Pod prototype, MakePrototype(source, PrecedentOf(pod, owner, objects_), admission, schema_));
  if (std::optional<std::string> refusal = admission.WhyRefused(prototype)) return Fail("{}", *refusal);
  ObjectMeta meta = pod.meta;
  meta.terminating = false;
  meta.labels = prototype.meta.labels;
  meta.annotations = prototype.meta.annotations;
  prototype.meta = std::move(meta);
  if (owner.kind == "DaemonSet" && !pod.HomeNode().empty()) TieToNode(prototype, std::string(pod.HomeNode()));

  Replacement replacement = Finish(prototype, owner, pod);
  replacement.waits_for_old_pod |= owner.kind == "DaemonSet" || owner.job.replaces_only_failed;
  Quotas quotas = Quotas::AsReported(objects_, pod.meta.ns);
  const Quotas::Charge charge = quotas.ChargeOf(*replacement.pod.spec);
  // A pod is charged until it has gone.
  replacement.waits_for_old_pod |= quotas.WhyRefused(charge).has_value();
  quotas.Add(quotas.ChargeOf(*pod.spec), -1);
  if (std::optional<std::string> refusal = quotas.WhyRefused(charge)) return Fail("{}", *refusal);
  // The next replacement must not count on the same room.
  quotas.Add(charge);
  for (ResourceQuota& quota : quotas.Raised(objects_)) replacement.objects.emplace_back(std::move(quota));
  return replacement;
}

tl::expected<Replacement, NoReplacement> ReplacementModel::For(const Pod& pod, int32_t planned_evictions) const {
  using Kind = NoReplacement::Kind;
  if (pod.IsFinished()) return None(Kind::kFinished, "it has finished");
  if (!pod.meta.Controller()) return None(Kind::kNoController, "it has no controller");
  const Workload* owner = FindController(pod.meta, objects_);
  if (!owner) return CopyOf(pod);
  if (auto reason = WhyNotWanted(pod, *owner, objects_)) return None(Kind::kNotWanted, std::move(*reason));
  if (auto failure = owner->kind == "Job" ? FailureByEviction(*owner, pod, planned_evictions) : std::nullopt)
    return None(Kind::kFailsJob, std::move(failure->reason));

  const bool is_held_back = owner->kind == "StatefulSet" && PositionIn(*owner, pod) < owner->strategy.partition;
  const Workload* source = is_held_back ? CurrentRevisionOf(*owner, objects_) : owner;
  if (!source || !source->HasTemplate()) return CopyOf(pod);
  if (const std::string& node = source->pod_template.spec->pinned_node; !node.empty()) {
    return None(
        Kind::kNamesNode,
        fmt::format("the template of its {} has nodeName: {}, so a new pod goes straight there", owner->Title(), node));
  }
  Result<Replacement> replacement = FromTemplate(pod, *owner, *source);
  if (!replacement) return None(Kind::kRefused, "a new pod would be refused: " + replacement.error().message);
  return std::move(*replacement);
}

}  // namespace stowage
