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

Object DecodeNode(Field object, ObjectMeta meta) {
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

Object DecodeNodeDevices(Field object, ObjectMeta meta) {
  const auto decode_device = [](Field device) {
    const Field topology = device["topology"];
    return NodeDevices::Device{.type = device["type"].String(),
                               .id = device["id"].String(),
                               .minor = device["minor"].Int32(0).value_or(0),
                               .healthy = device["health"].Bool(),
                               .resources = DecodeQuantities(device["resources"]),
                               .socket = topology["socketID"].Int32(),
                               .numa_node = topology["nodeID"].Int32(),
                               .pcie_switch = topology["pcieID"].String()};
  };
  return NodeDevices{std::move(meta), DecodeEach(object["spec"]["devices"], decode_device)};
}

Object DecodeNodeTopology(Field object, ObjectMeta meta) {
  const auto decode_zone = [](Field field) {
    NodeTopology::Zone zone{.name = field["name"].String(), .type = field["type"].String()};
    for (const Field resource : ResourceEntries(field["resources"], field["resources"].Items())) {
      const std::string_view name = resource["name"].Required().Text();
      zone.capacity[name] = resource["capacity"].AsQuantity().value_or(Quantity());
      zone.allocatable[name] = resource["allocatable"].AsQuantity().value_or(zone.capacity[name]);
      zone.available[name] = resource["available"].AsQuantity().value_or(zone.allocatable[name]);
    }
    return zone;
  };
  const auto decode_attribute = [](Field field) { return Label{field["name"].String(), field["value"].String()}; };
  return NodeTopology{.meta = std::move(meta),
                      .policies = object["topologyPolicies"].Strings(),
                      .attributes = Labels(DecodeEach(object["attributes"], decode_attribute)),
                      .zones = DecodeEach(object["zones"], decode_zone)};
}

}  // namespace stowage
