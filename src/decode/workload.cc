#include <algorithm>

#include "base/text.h"
#include "decode/common.h"
#include "decode/kinds.h"
#include "decode/template_digest.h"

namespace stowage {
namespace {

Selector DecodeWorkloadSelector(Field selector, const Workload& workload) {
  if (!selector) return Selector::Of(workload.pod_template.meta.labels);
  return workload.kind == "ReplicationController" ? Selector::Of(DecodeLabels(selector)) : DecodeSelector(selector);
}

PodSpec DecodeTemplateSpec(Field field, const Workload& workload) {
  // A ControllerRevision does not say which claim templates its StatefulSet has.
  const bool has_claim_templates =
      workload.kind == "StatefulSet" && (!workload.claim_templates.empty() || !workload.meta.IsManifest());
  PodSpec spec = DecodePodSpec(field, workload.meta.ns, has_claim_templates);
  AddDefaultTolerations(spec);
  spec.pinned_node = field["nodeName"].String();
  // A claim template replaces the volume of its name.
  for (const Field volume : field["volumes"].Items()) {
    if (std::ranges::count(workload.claim_templates, volume["name"].Text(), &ClaimTemplate::name) == 0) continue;
    std::erase(spec.claims, volume["persistentVolumeClaim"]["claimName"].Text());
  }
  if (workload.kind == "DaemonSet" && field["hostNetwork"].Bool()) {
    Tolerations tolerations = *spec.tolerations;
    tolerations.push_back(
        {.key = "node.kubernetes.io/network-unavailable", .any_value = true, .effect = TaintEffect::kNoSchedule});
    spec.tolerations = std::move(tolerations);
  }
  return spec;
}

void DecodeTemplate(Field pod, const Schema& schema, Workload& workload) {
  workload.pod_template.meta = {.ns = workload.meta.ns,
                                .labels = DecodeLabels(pod["metadata"]["labels"]),
                                .annotations = DecodeAnnotations(pod["metadata"]["annotations"], schema)};
  if (pod["spec"] || workload.meta.IsManifest()) workload.pod_template.spec = DecodeTemplateSpec(pod["spec"], workload);
}

UpdateStrategy DecodeDeploymentStrategy(Field spec) {
  constexpr CountOrPercent kQuarter{.value = 25, .percent = true};
  const Field strategy = spec["strategy"];
  const Field rolling = strategy["rollingUpdate"];
  return {.type = static_cast<UpdateStrategy::Type>(strategy["type"].OneOf({"RollingUpdate", "Recreate"}).value_or(0)),
          .max_surge = DecodeCountOrPercent(rolling["maxSurge"], INT32_MAX).value_or(kQuarter),
          .max_unavailable = DecodeCountOrPercent(rolling["maxUnavailable"]).value_or(kQuarter),
          .paused = spec["paused"].Bool()};
}

// Of a StatefulSet or a DaemonSet.
UpdateStrategy DecodeUpdateStrategy(Field strategy) {
  const Field rolling = strategy["rollingUpdate"];
  const bool on_delete = strategy["type"].OneOf({"RollingUpdate", "OnDelete"}) == 1U;
  return {.type = on_delete ? UpdateStrategy::Type::kOnDelete : UpdateStrategy::Type::kRollingUpdate,
          .max_surge = DecodeCountOrPercent(rolling["maxSurge"]).value_or(CountOrPercent()),
          .max_unavailable = DecodeCountOrPercent(rolling["maxUnavailable"]).value_or(CountOrPercent{.value = 1}),
          .partition = rolling["partition"].Int32(0).value_or(0)};
}

void DecodeStatefulSet(Field spec, Field status, Workload& workload) {
  const std::optional<size_t> policy = spec["podManagementPolicy"].OneOf({"OrderedReady", "Parallel"});
  workload.first_ordinal = spec["ordinals"]["start"].Int32(0).value_or(0);
  workload.claim_templates = DecodeEach(spec["volumeClaimTemplates"], [](Field claim) {
    return ClaimTemplate{claim["metadata"]["name"].Required().String(), DecodeClaimSpec(claim)};
  });
  workload.stateful_set = {.parallel = policy ? std::optional(policy == 1U) : std::nullopt,
                           .service_name = spec["serviceName"].String(),
                           .current_revision = status["currentRevision"].String(),
                           .update_revision = status["updateRevision"].String()};
}

// The Job controller makes a PodGroup from spec.scheduling, and puts the pods in it.
void DecodeJobGang(Field scheduling, Workload& workload) {
  const Field gang = scheduling["schedulingPolicy"]["gang"];
  Pod& pod = workload.pod_template;
  if (!gang || !workload.meta.IsManifest() || !pod.spec->scheduling_group.empty()) return;
  PodSpec spec = *pod.spec;
  spec.scheduling_group = workload.meta.name;
  spec.job_gang_minimum = gang["minCount"].Int32(1).value_or(std::max(1, workload.job.parallelism));
  pod.spec = std::move(spec);
  for (const Field constraint : scheduling["schedulingConstraints"]["topology"].Items())
    pod.meta.annotations = pod.meta.annotations.With(kRequiredTopologyAnnotation, constraint["key"].Required().Text());
}

}  // namespace

// A CronJob is read as the Job that it makes.
Object DecodeWorkload(Field object, ObjectMeta meta, const Schema& schema, std::string_view kind) {
  const bool is_job = kind == "Job" || kind == "CronJob";
  const Field spec = kind == "CronJob" ? object["spec"]["jobTemplate"]["spec"] : object["spec"];
  Workload workload{.meta = std::move(meta), .kind = std::string(kind)};
  if (kind == "Deployment") workload.strategy = DecodeDeploymentStrategy(spec);
  if (kind == "Deployment") workload.gives_paused = static_cast<bool>(spec["paused"]);
  if (kind == "StatefulSet" || kind == "DaemonSet") workload.strategy = DecodeUpdateStrategy(spec["updateStrategy"]);
  if (kind == "StatefulSet") DecodeStatefulSet(spec, object["status"], workload);
  DecodeTemplate(spec["template"], schema, workload);
  workload.digest = DecodeTemplateDigest(object, spec["template"]);

  Labels& labels = workload.pod_template.meta.labels;
  if (is_job && !spec["selector"])
    labels = labels.With("job-name", workload.meta.name).With("batch.kubernetes.io/job-name", workload.meta.name);
  workload.selector = DecodeWorkloadSelector(spec["selector"], workload);
  if (workload.meta.IsManifest() && !workload.selector.Matches(labels)) {
    spec["selector"].Reject(
        "does not match spec.template.metadata.labels; give the template the labels that it selects");
  }
  if (is_job) {
    const JobDetails& job = workload.job = DecodeJobDetails(spec, object["status"]);
    workload.replicas = job.suspended ? 0 : std::min(job.parallelism, job.completions.value_or(job.parallelism));
    DecodeJobGang(spec["scheduling"], workload);
  } else {
    workload.replicas = spec["replicas"].Int32(0).value_or(1);
    workload.gives_replicas = static_cast<bool>(spec["replicas"]);
    workload.applied_replicas = DecodeAppliedReplicas(object);
  }
  return workload;
}

// Operators keep revisions of their own kinds, with anything in them.
Object DecodeControllerRevision(Field object, ObjectMeta meta, const Schema& schema) {
  ControllerRevision revision{.meta = std::move(meta)};
  const OwnerReference* owner = revision.meta.Controller();
  if (!owner || (owner->kind != "StatefulSet" && owner->kind != "DaemonSet")) return revision;
  const Field pod = object["data"]["spec"]["template"];
  revision.workload = {.meta = {.ns = revision.meta.ns, .name = owner->name, .uid = revision.meta.uid},
                       .kind = owner->kind};
  DecodeTemplate(pod, schema, revision.workload);
  revision.workload.digest = DecodeTemplateDigest(object, pod);
  return revision;
}

}  // namespace stowage
