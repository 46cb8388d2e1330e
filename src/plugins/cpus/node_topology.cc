#include "plugins/cpus/node_topology.h"

#include "decode/common.h"

namespace stowage {
namespace {

Object DecodeNodeTopology(Field object, ObjectMeta meta, const Schema& /*schema*/) {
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

// It lacks the attributes, in which some exporters give the NUMA policy.
constexpr KindInfo kOlderTopologyKind = {"topology.node.k8s.io/v1alpha1", "NodeResourceTopology",
                                         "noderesourcetopologies", false, DecodeNodeTopology};

}  // namespace

const KindInfo kNodeTopologyKind = {"topology.node.k8s.io/v1alpha2",
                                    "NodeResourceTopology",
                                    "noderesourcetopologies",
                                    false,
                                    DecodeNodeTopology,
                                    &kOlderTopologyKind};

std::optional<NodeTopology> NodeTopology::CopyFor(const Node& /*model*/, const Node& copy) const {
  NodeTopology own = *this;
  own.meta.name = copy.meta.name;
  own.meta.annotations = meta.annotations.Without(kPodCpuAllocsAnnotation);
  for (Zone& zone : own.zones) zone.available = zone.allocatable;
  return own;
}

}  // namespace stowage
