#include <algorithm>

#include "decode/common.h"
#include "decode/kinds.h"

namespace stowage {
namespace {

Taint DecodeTaint(Field taint) {
  return {.key = taint["key"].Required().String(),
          .value = taint["value"].String(),
          .effect = DecodeTaintEffect(taint["effect"].Required()).value_or(TaintEffect::kNoSchedule)};
}

// A kubelet may list names that no container could ask for, such as "storage".
ResourceList DecodeNodeResources(Field resources) {
  ResourceList known;
  for (const auto& [name, quantity] : DecodeQuantities(resources)) {
    if (IsValidResourceName(name)) known[name] = quantity.RoundedUpToMillis();
  }
  return known;
}

NodeFeatures DecodeDeclaredFeatures(Field names) {
  NodeFeatures declared;
  for (const Field name : names.Items()) {
    const auto* known = std::ranges::find(kNodeFeatureNames, name.Text());
    if (known != kNodeFeatureNames.end()) declared.Add(static_cast<NodeFeature>(known - kNodeFeatureNames.begin()));
  }
  return declared;
}

// It only stands in for the scheduler's version, so whatever is wrong with it is no fault of the node's.
std::optional<KubernetesVersion> DecodeKubeletVersion(Field status) {
  const Field info = status["nodeInfo"];
  if (!info.Is(Document::Type::kObject) || info["kubeletVersion"].IsContainer()) return std::nullopt;
  return KubernetesVersion::ParseReported(info["kubeletVersion"].Text());
}

}  // namespace

Object DecodeNode(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field status = object["status"];
  Node node{.meta = std::move(meta),
            .allocatable = DecodeNodeResources(status["allocatable"]),
            .taints = DecodeEach(object["spec"]["taints"], DecodeTaint),
            .cordoned = object["spec"]["unschedulable"].Bool(),
            .preempts_for_resizes = object["spec"]["podPreemptionPolicy"]["disableResizePreemption"].Items().empty(),
            .declared_features = DecodeDeclaredFeatures(status["declaredFeatures"]),
            .kubelet_version = DecodeKubeletVersion(status)};
  if (node.allocatable.empty()) node.allocatable = DecodeNodeResources(status["capacity"]);
  for (const Field image : status["images"].Items()) {
    const int64_t bytes = image["sizeBytes"].Int().value_or(0);
    for (const Field name : image["names"].Items()) node.images.push_back({name.String(), bytes});
  }
  for (const Field condition : status["conditions"].Items()) {
    if (condition["type"].Text() == "Ready") node.ready = DecodeConditionStatus(condition);
  }
  return node;
}

}  // namespace stowage
