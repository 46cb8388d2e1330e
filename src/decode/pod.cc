#include <algorithm>

#include "decode/common.h"
#include "decode/kinds.h"
#include "decode/resize.h"

namespace stowage {
namespace {

void DecodeContainerStatuses(Field statuses, ContainerStatus::Role role, std::vector<ContainerStatus>& troubled) {
  for (const Field field : statuses.Items()) {
    const Field waiting = field["state"]["waiting"];
    const Field terminated = field["state"]["terminated"];
    ContainerStatus status{.role = role,
                           .restarts = field["restartCount"].Int32().value_or(0),
                           .waiting_reason = waiting["reason"].String(),
                           .terminated_reason = terminated["reason"].String()};
    if (terminated) status.exit_code = terminated["exitCode"].Int32().value_or(0);
    if (status.restarts > 0 || waiting || terminated) troubled.push_back(std::move(status));
  }
}

void DecodeGeneratedClaims(Field status, const std::string& uid, PodSpec& spec) {
  using Source = PodResourceClaim::Source;
  for (const Field each : status["resourceClaimStatuses"].Items()) {
    const auto entry = std::ranges::find(spec.resource_claims, each["name"].Text(), &PodResourceClaim::name);
    if (entry == spec.resource_claims.end() || entry->source != Source::kTemplate) continue;
    entry->claim_name = each["resourceClaimName"].String();
    entry->is_unneeded = entry->claim_name.empty();
    spec.claim_owner_uid = uid;
  }
  if (const Field name = status["extendedResourceClaimStatus"]["resourceClaimName"])
    spec.resource_claims.push_back({.source = Source::kExtendedResources, .claim_name = name.String()});
}

PodStatus DecodePodStatus(Field field, const Features& features, PodSpec& spec) {
  const auto phase = field["phase"].OneOf({"Pending", "Running", "Succeeded", "Failed", "Unknown"});
  const auto qos = field["qosClass"].OneOf({"BestEffort", "Burstable", "Guaranteed"});
  PodStatus status{.phase = static_cast<Phase>(phase.value_or(0)),
                   .qos = qos ? std::optional(static_cast<Qos>(*qos)) : std::nullopt,
                   .started = field["startTime"].AsTime(),
                   .reason = field["reason"].String(),
                   .nominated_node = field["nominatedNodeName"].String()};
  bool resize_infeasible = false;
  for (const Field condition : field["conditions"].Items()) {
    const std::string_view type = condition["type"].Text();
    const bool holds = DecodeConditionStatus(condition);
    if (type == "Ready") status.ready = holds;
    if (type == "Ready" && holds) status.ready_since = condition["lastTransitionTime"].AsTime();
    if (type == "PodScheduled" && !holds) {
      status.unscheduled_message = condition["message"].String();
      status.has_scheduler_error = condition["reason"].Text() == "SchedulerError";
    }
    if (type == "DisruptionTarget") status.preempted = holds && condition["reason"].Text() == "PreemptionByScheduler";
    if (type == "PodResizePending") {
      resize_infeasible = condition["reason"].Text() == "Infeasible";
      status.resize_deferred = condition["reason"].Text() == "Deferred";
    }
    condition.Accept({"reason", "lastTransitionTime"});  // So that a snapshot serves any policy.
    if (features.keeps_pod_conditions) {
      status.conditions.push_back({std::string(type), condition["status"].String(), condition["reason"].String(),
                                   condition["lastTransitionTime"].AsTime()});
    }
  }
  DecodeContainerStatuses(field["containerStatuses"], ContainerStatus::Role::kRegular, status.containers);
  DecodeContainerStatuses(field["initContainerStatuses"], ContainerStatus::Role::kInit, status.containers);
  DecodeContainerStatuses(field["ephemeralContainerStatuses"], ContainerStatus::Role::kEphemeral, status.containers);
  DecodeResize(field, resize_infeasible, spec);
  return status;
}

}  // namespace

Object DecodePod(Field object, ObjectMeta meta, const Schema& schema) {
  if (!object["spec"]["containers"]) object["spec"]["containers"].RejectForm("is missing; it is required");
  PodSpec spec = DecodePodSpec(object["spec"], meta.ns);
  if (meta.IsManifest()) AddDefaultTolerations(spec);
  spec.ClaimEphemeralVolumes(meta.name);
  if (!spec.ephemeral_volumes.empty()) spec.claim_owner_uid = meta.uid;
  DecodeGeneratedClaims(object["status"], meta.uid, spec);
  PodStatus status = DecodePodStatus(object["status"], schema.features(), spec);
  return Pod{.meta = std::move(meta),
             .spec = std::move(spec),
             .node_name = object["spec"]["nodeName"].String(),
             .status = std::move(status)};
}

}  // namespace stowage
