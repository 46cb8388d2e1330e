#include <algorithm>

#include "base/text.h"
#include "decode/common.h"
#include "decode/kinds.h"

namespace stowage {
namespace {

int32_t DecodeJobParallelism(Field spec) {
  const int32_t parallelism = spec["parallelism"].Int32(0).value_or(1);
  return spec["suspend"].Bool() ? 0 : std::min(parallelism, spec["completions"].Int32(0).value_or(parallelism));
}

Selector DecodeWorkloadSelector(Field selector, const Workload& workload) {
  if (!selector) return Selector::Of(workload.pod_template.meta.labels);
  return workload.kind == "ReplicationController" ? Selector::Of(DecodeLabels(selector)) : DecodeSelector(selector);
}

PodSpec DecodeTemplateSpec(Field field, const Workload& workload, const Features& features) {
  PodSpec spec = DecodePodSpec(field, workload.meta.ns, features);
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

std::optional<CountOrPercent> DecodeCountOrPercent(Field field) {
  const std::string_view text = field.Text();
  if (text.empty()) return std::nullopt;
  if (!text.ends_with('%')) return CountOrPercent{.value = field.Int32(0).value_or(0)};
  const int64_t percent = ParseInteger(text.substr(0, text.size() - 1)).value_or(-1);
  if (percent < 0 || percent > 100) field.Reject("\"{}\" is not a whole percentage from 0% to 100%", text);
  return CountOrPercent{.value = static_cast<int32_t>(percent), .percent = true};
}

}  // namespace

Object DecodeWorkload(Field object, ObjectMeta meta, const Schema& schema, std::string_view kind) {
  const Field spec = object["spec"];
  const Field pod = spec["template"];
  Workload workload{.meta = std::move(meta), .kind = std::string(kind)};
  Pod& pod_template = workload.pod_template;
  pod_template.meta = {.ns = workload.meta.ns,
                       .labels = DecodeLabels(pod["metadata"]["labels"]),
                       .annotations = DecodeAnnotations(pod["metadata"]["annotations"], schema)};
  if (kind == "StatefulSet") {
    workload.first_ordinal = spec["ordinals"]["start"].Int32(0).value_or(0);
    workload.claim_templates = DecodeEach(spec["volumeClaimTemplates"], [](Field claim) {
      return ClaimTemplate{claim["metadata"]["name"].Required().String(), DecodeClaimSpec(claim)};
    });
  }
  if (pod["spec"] || workload.meta.IsManifest())
    pod_template.spec = DecodeTemplateSpec(pod["spec"], workload, schema.features());
  if (kind == "Job" && !spec["selector"]) {
    const std::string& name = workload.meta.name;
    pod_template.meta.labels =
        pod_template.meta.labels.With("job-name", name).With("batch.kubernetes.io/job-name", name);
  }
  workload.selector = DecodeWorkloadSelector(spec["selector"], workload);
  if (workload.meta.IsManifest() && !workload.selector.Matches(pod_template.meta.labels)) {
    spec["selector"].Reject(
        "does not match spec.template.metadata.labels; give the template the labels that it selects");
  }
  workload.replicas = kind == "Job" ? DecodeJobParallelism(spec) : spec["replicas"].Int32(0).value_or(1);
  return workload;
}

Object DecodeNamespace(Field /*object*/, ObjectMeta meta, const Schema& /*schema*/) {
  return Namespace{std::move(meta)};
}

Object DecodeService(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return Service{std::move(meta), DecodeLabels(object["spec"]["selector"])};
}

Object DecodeDisruptionBudget(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field spec = object["spec"];
  PodDisruptionBudget budget{.meta = std::move(meta),
                             .selector = DecodeSelector(spec["selector"]),
                             .min_available = DecodeCountOrPercent(spec["minAvailable"]),
                             .max_unavailable = DecodeCountOrPercent(spec["maxUnavailable"]),
                             .disruptions_allowed = object["status"]["disruptionsAllowed"].Int32()};
  // `kubectl create --dry-run` writes a status of zeros, which no controller has seen.
  if (budget.meta.IsManifest() && object["status"]["expectedPods"].Int() == 0) budget.disruptions_allowed.reset();
  for (const Field pod : object["status"]["disruptedPods"].Members()) budget.disrupted_pods.emplace_back(pod.key());
  return budget;
}

Object DecodePriorityClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return PriorityClass{.meta = std::move(meta),
                       .value = object["value"].Int32().value_or(0),
                       .global_default = object["globalDefault"].Bool(),
                       .never_preempts = object["preemptionPolicy"].OneOf({"PreemptLowerPriority", "Never"}) == 1U};
}

Object DecodeRuntimeClass(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  return RuntimeClass{.meta = std::move(meta),
                      .overhead = DecodeResources(object["overhead"]["podFixed"]),
                      .node_selector = DecodeLabels(object["scheduling"]["nodeSelector"]),
                      .tolerations = DecodeTolerations(object["scheduling"]["tolerations"])};
}

Object DecodeLimitRange(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  LimitRange range{.meta = std::move(meta)};
  for (const Field limit : object["spec"]["limits"].Items()) {
    if (limit["type"].Text() != "Container") continue;
    range.default_limits = DecodeResources(limit["default"]);
    range.default_limits.FillFrom(DecodeResources(limit["max"]));
    range.default_requests = DecodeResources(limit["defaultRequest"]);
    range.default_requests.FillFrom(range.default_limits);
    range.default_requests.FillFrom(DecodeResources(limit["min"]));
  }
  return range;
}

}  // namespace stowage
