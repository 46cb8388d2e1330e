#include "plugins/devices/gpus/node_devices.h"

#include "decode/common.h"

namespace stowage {
namespace {

Object DecodeNodeDevices(Field object, ObjectMeta meta, const Schema& /*schema*/) {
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

}  // namespace

const KindInfo kDeviceKind = {"scheduling.koordinator.sh/v1alpha1", "Device", "devices", false, DecodeNodeDevices};

}  // namespace stowage
