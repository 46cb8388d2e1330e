#include "rehearsal/apply.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "controllers/admission.h"
#include "controllers/jobs.h"
#include "controllers/limit_ranges.h"
#include "controllers/manifests.h"
#include "dra/admin_access.h"
#include "rehearsal/controllers.h"
#include "rehearsal/creation.h"
#include "rehearsal/device_admission.h"
#include "rehearsal/validation.h"

namespace stowage {
namespace {

// What a manifest leaves out, and applying it does not take away.
Object WithStoredParts(Object object, const ObjectStore& stored) {
  const Object* before = stored.FindLike(object);
  if (!before) return object;
  if (auto* budget = object.Edit<PodDisruptionBudget>())
    budget->disruptions_allowed = before->As<PodDisruptionBudget>()->disruptions_allowed;
  if (auto* space = object.Edit<Namespace>(); space && space->node_selector.empty())
    space->node_selector = before->As<Namespace>()->node_selector;
  KeepBinding(stored, object);
  return object;
}

std::optional<std::string> WhyInvalid(const Workload* stored, const Workload& applied) {
  const UpdateStrategy& strategy = applied.strategy;
  const bool rolls = (applied.kind == "Deployment" || applied.kind == "DaemonSet") &&
                     strategy.type == UpdateStrategy::Type::kRollingUpdate;
  if (rolls && strategy.max_surge.value == 0 && strategy.max_unavailable.value == 0)
    return "maxSurge and maxUnavailable may not both be 0";
  if (rolls && applied.kind == "DaemonSet" && strategy.max_surge.value > 0 && strategy.max_unavailable.value > 0)
    return "a DaemonSet with a maxSurge must have maxUnavailable: 0";
  if (!stored || !stored->HasTemplate() || applied.kind == "ReplicationController") return std::nullopt;
  const auto fixed = [](std::string_view field) { return fmt::format("{} cannot be changed", field); };
  if (applied.kind == "Job")
    return stored->digest == applied.digest ? std::nullopt : std::optional(fixed("spec.template"));
  if (stored->selector != applied.selector) return fixed("spec.selector");
  if (stored->claim_templates != applied.claim_templates) return fixed("spec.volumeClaimTemplates");
  const StatefulSetDetails& before = stored->stateful_set;
  if (before.parallel && before.parallel != applied.stateful_set.parallel) return fixed("spec.podManagementPolicy");
  if (!before.service_name.empty() && !applied.stateful_set.service_name.empty() &&
      before.service_name != applied.stateful_set.service_name) {
    return fixed("spec.serviceName");
  }
  return std::nullopt;
}

// An input may hold only some of the Namespaces. One that lists them all has the two that every cluster has.
std::optional<std::string> WhyNoNamespace(Rehearsal& rehearsal, const std::string& ns) {
  const ObjectStore& objects = rehearsal.cluster().objects();
  if (ns.empty() || objects.Find<Namespace>(ns)) return std::nullopt;
  const auto is_stored = [&](std::string_view name) {
    const auto* listed = objects.Find<Namespace>(name);
    return listed && !listed->meta.IsManifest();
  };
  if (!is_stored("default") || !is_stored("kube-system") || !rehearsal.baseline().PodsIn(ns).empty())
    return std::nullopt;
  return fmt::format("there is no namespace {}; create it first, or add it to the release", ns);
}

std::optional<std::string> WhyClaimCannotChange(const ClaimSpec& stored, const ClaimSpec& wanted,
                                                const ObjectStore& objects) {
  if (wanted.storage_class && stored.storage_class && wanted.storage_class != stored.storage_class)
    return "spec.storageClassName cannot be changed";
  if (!wanted.access_modes.empty() && wanted.access_modes != stored.access_modes)
    return "spec.accessModes cannot be changed";
  if (!wanted.volume_name.empty() && !stored.volume_name.empty() && wanted.volume_name != stored.volume_name)
    return "spec.volumeName cannot be changed";
  if (wanted.bytes == stored.bytes) return std::nullopt;
  if (stored.volume_name.empty()) return "only a bound claim can be resized";
  // A request that the volume has not yet grown to may be taken back.
  const auto* volume = objects.Find<PersistentVolume>(stored.volume_name);
  if (wanted.bytes < stored.bytes && (!volume || wanted.bytes <= volume->bytes)) return "a claim cannot shrink";
  return std::nullopt;
}

std::optional<std::string> ApplyClaim(Rehearsal& rehearsal, const PersistentVolumeClaim& claim) {
  const ObjectStore& objects = rehearsal.cluster().objects();
  const auto* stored = objects.Find<PersistentVolumeClaim>(claim.meta.Key());
  if (!stored) {
    const Obstacle refusal = CreateClaim(rehearsal, claim);
    return refusal ? std::optional(refusal.reason) : std::nullopt;
  }
  std::optional<std::string> fault = WhyClaimCannotChange(stored->spec, claim.spec, objects);
  if (claim.spec.bytes <= stored->spec.bytes) return fault;

  PersistentVolumeClaim grown = *stored;
  grown.spec.bytes = claim.spec.bytes;
  Quotas& quotas = rehearsal.QuotasOf(claim.meta.ns);
  Quotas::Charge growth = quotas.ChargeOf(grown.spec);
  std::ranges::transform(growth.amounts, quotas.ChargeOf(stored->spec).amounts, growth.amounts.begin(), std::minus());
  if (std::optional<std::string> refusal = Admission(objects).WhyRefused(grown)) return refusal;
  if (std::optional<std::string> refusal = quotas.WhyRefused(growth)) return refusal;
  if (fault) return fault;
  quotas.Add(growth);
  rehearsal.warnings.insert(fmt::format(
      "claim {} grows, which is refused unless its StorageClass has allowVolumeExpansion; that is not judged",
      claim.meta.Key()));
  rehearsal.trial().SetObject(std::move(grown));
  return std::nullopt;
}

void DescribeAmounts(const ResourceList& before, const ResourceList& after, std::string_view suffix,
                     std::vector<std::string>& changes) {
  ResourceList names = before;
  names.FillFrom(after);
  for (const ResourceList::Entry& entry : names) {
    const auto spell = [&](const ResourceList& list) {
      const std::optional<Quantity> amount = list.Find(entry.name);
      return amount ? FormatQuantity(entry.name, *amount) : "none";
    };
    if (before.Find(entry.name) != after.Find(entry.name))
      changes.push_back(fmt::format("{}{} {} → {}", entry.name, suffix, spell(before), spell(after)));
  }
}

std::vector<std::string> DescribeTemplateChanges(const PodSpec& before, const PodSpec& after) {
  std::vector<std::string> changes;
  const auto note = [&](bool differs, std::string_view what) {
    if (differs) changes.emplace_back(what);
  };
  const auto differ_in = [&](auto member) {
    return !std::ranges::equal(before.containers, after.containers, {}, member, member) ||
           !std::ranges::equal(before.init_containers, after.init_containers, {}, member, member);
  };
  note(differ_in(&Container::name), "containers");
  note(changes.empty() && differ_in(&Container::image), "image");
  DescribeAmounts(PodRequests(before), PodRequests(after), "", changes);
  DescribeAmounts(PodLimits(before), PodLimits(after), " limit", changes);
  const NodeConstraints& old_rules = *before.node_constraints;
  const NodeConstraints& rules = *after.node_constraints;
  note(old_rules.selector != rules.selector, "nodeSelector");
  note(old_rules.required != rules.required || old_rules.preferred != rules.preferred ||
           before.affinity != after.affinity,
       "affinity");
  note(before.spread != after.spread, "topologySpreadConstraints");
  note(before.tolerations != after.tolerations, "tolerations");
  note(before.priority_class != after.priority_class, "priorityClassName");
  note(before.scheduler_name != after.scheduler_name, "schedulerName");
  note(before.pinned_node != after.pinned_node, "nodeName");
  note(before.HostPorts() != after.HostPorts(), "host ports");
  note(before.resource_claims != after.resource_claims, "resourceClaims");
  note(before.claims != after.claims || before.ephemeral_volumes != after.ephemeral_volumes, "volumes");
  return changes.empty() ? std::vector<std::string>{"template"} : changes;
}

// One that is stored already is left as it is.
std::optional<std::string> CreateResourceClaim(Rehearsal& rehearsal, const ResourceClaim& claim) {
  if (rehearsal.cluster().objects().Find<ResourceClaim>(claim.meta.Key())) return std::nullopt;
  const Quotas& quotas = rehearsal.QuotasOf(claim.meta.ns);
  std::optional<std::string> refusal = quotas.WhyRefused(quotas.ChargeOf(*claim.spec));
  if (!refusal) rehearsal.SetPolicy(claim);
  return refusal;
}

// A label that a manifest leaves out goes only if the last manifest had it, which is not known.
void ApplyNamespace(Rehearsal& rehearsal, const Release::Other& applied, std::vector<RefusedObject>& refused) {
  const ObjectStore& objects = rehearsal.cluster().objects();
  Object object = WithStoredParts(applied.object, objects);
  ObjectMeta& meta = object.Edit<Namespace>()->meta;
  const auto* stored = objects.Find<Namespace>(meta.name);
  if (stored && stored->meta.labels.Value(dra::kAdminAccessLabel) == "true" &&
      !meta.labels.Has(dra::kAdminAccessLabel)) {
    meta.labels = meta.labels.With(dra::kAdminAccessLabel, "true");
    refused.push_back({applied.kind, meta.name,
                       fmt::format("its manifest leaves out the label {}; if that takes the label away, no claim with "
                                   "adminAccess can be made there",
                                   dra::kAdminAccessLabel),
                       false});
  }
  rehearsal.SetPolicy(std::move(object));
}

}  // namespace

std::vector<RefusedObject> ApplyObjects(Rehearsal& rehearsal, std::span<const Release::Other> objects) {
  std::vector<RefusedObject> refused;
  for (const Release::Other& each : objects) {
    if (each.object.Is<Namespace>()) ApplyNamespace(rehearsal, each, refused);
  }
  std::vector<const Release::Other*> taken;
  for (const Release::Other& each : objects) {
    const std::optional<RefusedObject> objection = JudgeDeviceObject(each, rehearsal.cluster());
    if (objection) refused.push_back(*objection);
    if ((objection && objection->is_certain) || each.object.Is<Namespace>()) continue;
    taken.push_back(&each);
    if (!each.object.Is<Node>() && !each.object.Is<PersistentVolumeClaim>() && !each.object.Is<ResourceClaim>())
      rehearsal.SetPolicy(WithStoredParts(each.object, rehearsal.cluster().objects()));
  }
  for (const Release::Other* each : taken) {
    const auto& [object, kind, turn] = *each;
    std::optional<std::string> refusal = WhyNoNamespace(rehearsal, object.meta().ns);
    if (const auto* node = object.As<Node>()) {
      const bool is_new = !rehearsal.cluster().nodes().Find(node->meta.name);
      if (is_new) StartDaemonsOn(rehearsal, rehearsal.trial().SetNode(*node));
      if (!is_new)
        rehearsal.warnings.insert(fmt::format("the release's changes to Node {} are not judged", node->meta.name));
    } else if (const auto* claim = object.As<PersistentVolumeClaim>(); claim && !refusal) {
      refusal = ApplyClaim(rehearsal, *claim);
    } else if (const auto* devices = object.As<ResourceClaim>(); devices && !refusal) {
      refusal = CreateResourceClaim(rehearsal, *devices);
    }
    if (refusal) refused.push_back({kind, object.meta().Key(), std::move(*refusal)});
  }
  if (!objects.empty()) rehearsal.NoteNewRoom();
  return refused;
}

Workload MergeWithStored(Workload manifest, const Workload* stored) {
  if (manifest.kind == "StatefulSet") manifest.stateful_set.parallel = manifest.stateful_set.parallel.value_or(false);
  if (stored && !manifest.gives_replicas && !stored->applied_replicas) manifest.replicas = stored->replicas;
  manifest.gives_replicas = true;
  if (!stored) return manifest;
  if (manifest.digest.restarted_at.empty()) manifest.digest.restarted_at = stored->digest.restarted_at;
  manifest.strategy.paused = manifest.strategy.paused || (stored->strategy.paused && !manifest.gives_paused);
  JobDetails& job = manifest.job;
  job.failed_pods = stored->job.failed_pods;
  job.succeeded_pods = stored->job.succeeded_pods;
  job.is_complete = stored->job.is_complete;
  job.has_failed = stored->job.has_failed;
  return manifest;
}

OwnerId ApplyWorkload(Rehearsal& rehearsal, const Release::Item& item) {
  const Workload& manifest = item.workload;
  const bool is_new = item.turn != Release::Turn::kWithTheRest;
  const ObjectMeta& meta = manifest.meta;
  const std::optional<OwnerId> known =
      is_new ? std::nullopt : rehearsal.baseline().FindOwner(manifest.kind, meta.ns, meta.name);
  const std::string kind = manifest.kind == "CronJob" ? "Job" : manifest.kind;
  const OwnerId id = known ? *known : rehearsal.AddOwner({.kind = kind, .ns = meta.ns, .name = meta.name});
  Owner& owner = rehearsal.Edit(id);
  const Workload* applied = rehearsal.Keep(MergeWithStored(manifest, owner.stored));
  std::optional<std::string> fault = item.fault ? item.fault : WhyInvalid(owner.stored, *applied);
  if (!fault && !known) fault = WhyNoNamespace(rehearsal, meta.ns);
  if (!fault && kind == "Pod" && known)
    fault = WhyPodCannotChange(rehearsal.cluster().pod(owner.pods[0]), *applied->pod_template.spec);
  Obstacle refusal = fault ? Obstacle{Obstacle::Kind::kInvalid, "the API server refuses it: " + *fault} : Obstacle();
  if (!refusal && !known && kind != "Pod") refusal = AdmitWorkload(rehearsal, meta.ns, kind);
  if (refusal) {
    owner.refusal = std::move(refusal);
    return id;
  }
  owner.workload = applied;
  owner.is_released = true;
  if (kind != "Deployment") owner.wanted = kind == "Job" ? PodsWantedBy(applied->job) : applied->replicas;
  if (kind == "Pod" && !known) CreatePod(rehearsal, id, {.source = applied, .name = meta.name});
  // The scheduler spreads pods by their controller's selector.
  if (!rehearsal.cluster().objects().Find<Workload>(applied->StoreKey())) rehearsal.trial().SetObject(*applied);
  rehearsal.Wake(id);
  return id;
}

std::vector<std::string> DescribeChanges(const Workload& stored, const Workload& applied) {
  std::vector<std::string> changes;
  if (stored.digest != applied.digest)
    changes = DescribeTemplateChanges(*stored.pod_template.spec, *applied.pod_template.spec);
  if (stored.replicas != applied.replicas)
    changes.push_back(fmt::format("replicas {} → {}", stored.replicas, applied.replicas));
  if (stored.strategy != applied.strategy) changes.emplace_back("strategy");
  return changes;
}

}  // namespace stowage
