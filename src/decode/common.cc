#include "decode/common.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

OwnerReference DecodeOwner(Field owner) {
  owner["apiVersion"].Accept();  // A snapshot is not valid without it.
  return {.kind = owner["kind"].String(),
          .name = owner["name"].String(),
          .uid = owner["uid"].String(),
          .controller = owner["controller"].Bool()};
}

Requirement DecodeRequirement(Field expression, bool allows_comparison) {
  using Operator = Requirement::Operator;
  constexpr std::string_view kOperators[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  const auto op = expression["operator"].Required().OneOf(std::span(kOperators).first(allows_comparison ? 6 : 4));
  Requirement requirement{.key = expression["key"].Required().String(),
                          .op = static_cast<Operator>(op.value_or(0)),
                          .values = expression["values"].Strings()};
  const bool takes_values = requirement.op != Operator::kExists && requirement.op != Operator::kDoesNotExist;
  if (takes_values == requirement.values.empty()) {
    expression["values"].Reject("the operator {} takes {}", kOperators[op.value_or(0)],
                                takes_values ? "at least one value" : "no values; remove them, or use In");
  }
  // As in Kubernetes, a requirement that is not valid matches nothing.
  if (!op || takes_values == requirement.values.empty()) return {.key = requirement.key, .op = Operator::kIn};
  return requirement;
}

NodeSelectorTerm DecodeNodeSelectorTerm(Field term) {
  const auto decode_label = [](Field expression) { return DecodeRequirement(expression, true); };
  const auto decode_name = [](Field expression) {
    expression["key"].OneOf({"metadata.name"});
    return DecodeRequirement(expression, false);
  };
  return {.labels = DecodeEach(term["matchExpressions"], decode_label),
          .names = DecodeEach(term["matchFields"], decode_name)};
}

}  // namespace

Labels DecodeLabels(Field labels) {
  std::vector<Label> entries;
  for (const Field label : labels.Members()) entries.push_back({std::string(label.key()), label.String()});
  return Labels(std::move(entries));
}

Labels DecodeAnnotations(Field annotations, const Schema& schema) {
  std::vector<Label> entries;
  for (const Field annotation : annotations.Peek()) {
    if (!schema.ReadsAnnotation(annotation.key())) continue;
    annotation.Accept();
    entries.push_back({std::string(annotation.key()), annotation.String()});
  }
  return Labels(std::move(entries));
}

ObjectMeta DecodeMeta(Field metadata, const Schema& schema) {
  return {
      .ns = metadata["namespace"].String(),
      .name = metadata["name"].String(),
      .uid = metadata["uid"].String(),
      .resource_version = metadata["resourceVersion"].String(),
      .labels = DecodeLabels(metadata["labels"]),
      .annotations = DecodeAnnotations(metadata["annotations"], schema),
      .owners = DecodeEach(metadata["ownerReferences"], DecodeOwner),
      .created = metadata["creationTimestamp"].AsTime(),
      .terminating = metadata["deletionTimestamp"].AsTime().has_value(),
      .generation = static_cast<int32_t>(std::clamp<int64_t>(metadata["generation"].Int().value_or(0), 0, INT32_MAX))};
}

Field::Children ResourceEntries(Field resources, Field::Children entries) {
  size_t count = 0;
  for ([[maybe_unused]] const Field entry : entries) ++count;
  if (count <= limits::kResources) return entries;
  resources.Reject("lists over {} resources, which is the limit", limits::kResources);
  return Field::Children(*entries.end());
}

ResourceList DecodeQuantities(Field resources) {
  ResourceList list;
  for (const Field resource : ResourceEntries(resources, resources.Members())) {
    if (const std::optional<Quantity> quantity = resource.AsQuantity()) list[resource.key()] = *quantity;
  }
  return list;
}

ResourceList DecodeResources(Field resources) {
  constexpr std::string_view kStandard[] = {kCpu, kMemory, kEphemeralStorage, kPods};
  ResourceList list;
  for (const Field resource : ResourceEntries(resources, resources.Members())) {
    if (!IsValidResourceName(resource.key())) {
      resource.Reject("unknown resource{} Those that are not built in need a domain, as in nvidia.com/gpu",
                      Suggest(resource.key(), kStandard, "."));
    }
    const std::optional<Quantity> quantity = resource.AsQuantity();
    if (!quantity) continue;
    if (const auto earlier = list.Find(resource.key()); earlier && *earlier != quantity->RoundedUpToMillis()) {
      resource.RejectForm("the key appears twice; keep one");
    }
    list[resource.key()] = quantity->RoundedUpToMillis();
  }
  if (!list.empty() || resources.Status()) return list;
  // A bound pod that lists too many still holds these.
  for (const std::string_view name : kStandard) {
    if (const std::optional<Quantity> quantity = resources[name].AsQuantity())
      list[name] = quantity->RoundedUpToMillis();
  }
  return list;
}

Selector DecodeSelector(Field selector) {
  if (!selector) return Selector::Nothing();
  Selector decoded = Selector::Of(DecodeLabels(selector["matchLabels"]));
  for (const Field expression : selector["matchExpressions"].Items()) {
    decoded.requirements.push_back(DecodeRequirement(expression, false));
  }
  return decoded;
}

std::optional<NodeSelectorTerms> DecodeNodeSelectorTerms(Field selector) {
  if (!selector) return std::nullopt;
  return DecodeEach(selector["nodeSelectorTerms"], DecodeNodeSelectorTerm);
}

NodeConstraints DecodeNodeAffinity(Field affinity) {
  const auto decode_preference = [](Field preferred) {
    return PreferredSchedulingTerm{.weight = preferred["weight"].Required().Int32(1, 100).value_or(1),
                                   .term = DecodeNodeSelectorTerm(preferred["preference"])};
  };
  return {.required = DecodeNodeSelectorTerms(affinity["requiredDuringSchedulingIgnoredDuringExecution"]),
          .preferred = DecodeEach(affinity["preferredDuringSchedulingIgnoredDuringExecution"], decode_preference)};
}

SpreadConstraint DecodeSpreadConstraint(Field constraint) {
  return {.max_skew = constraint["maxSkew"].Required().Int32(1).value_or(1),
          .topology_key = constraint["topologyKey"].Required().String(),
          .hard = constraint["whenUnsatisfiable"].Required().OneOf({"DoNotSchedule", "ScheduleAnyway"}) == 0U,
          .selector = DecodeSelector(constraint["labelSelector"]),
          .min_domains = constraint["minDomains"].Int32(1).value_or(1),
          .honors_node_affinity = constraint["nodeAffinityPolicy"].OneOf({"Honor", "Ignore"}) != 1U,
          .honors_taints = constraint["nodeTaintsPolicy"].OneOf({"Honor", "Ignore"}) == 0U,
          .match_label_keys = constraint["matchLabelKeys"].Strings()};
}

bool DecodeConditionStatus(Field condition) {
  constexpr std::string_view kTrue[] = {"True", "true", "TRUE"};
  return Contains(kTrue, condition["status"].Text());  // The API server stores any text here.
}

std::optional<TaintEffect> DecodeTaintEffect(Field effect) {
  const std::optional<size_t> chosen = effect.OneOf({"NoSchedule", "PreferNoSchedule", "NoExecute"});
  return chosen ? std::optional(static_cast<TaintEffect>(*chosen)) : std::nullopt;
}

Tolerations DecodeTolerations(Field tolerations) {
  return DecodeEach(tolerations, [](Field toleration) {
    const size_t op = toleration["operator"].OneOf({"Equal", "Gt", "Lt", "Exists"}).value_or(0);
    const bool exists = op == 3;
    return Toleration{.key = toleration["key"].String(),
                      .any_value = exists,
                      .value = toleration["value"].String(),
                      .effect = DecodeTaintEffect(toleration["effect"]),
                      .seconds = toleration["tolerationSeconds"].Int(),
                      .comparison = static_cast<Toleration::Comparison>(exists ? 0 : op)};
  });
}

}  // namespace stowage
