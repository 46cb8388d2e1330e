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

}  // namespace

Object DecodeNode(Field object, ObjectMeta meta, const Schema& /*schema*/) {
  const Field status = object["status"];
  Node node{.meta = std::move(meta),
            .allocatable = DecodeNodeResources(status["allocatable"]),
            .taints = DecodeEach(object["spec"]["taints"], DecodeTaint),
            .cordoned = object["spec"]["unschedulable"].Bool()};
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
