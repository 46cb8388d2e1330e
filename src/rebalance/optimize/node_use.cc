#include "rebalance/optimize/node_use.h"

#include <algorithm>
#include <vector>

#include "plugins/devices/gpus/gpu_reader.h"

namespace stowage {
namespace {

std::optional<double> ShareInPercent(double part, double whole) {
  return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

ResourceUse UseOfColumn(const ResourceColumn& column, NodeId node, const ResourceList* usage) {
  ResourceUse use{static_cast<double>(column.Allocatable(node)), static_cast<double>(column.Requested(node))};
  if (!usage || !usage->Has(column.name())) return use;
  use.measured = static_cast<double>(usage->Amount(column.name()));
  use.allocatable_where_measured = use.allocatable;
  return use;
}

void AddCardsOfNode(const Cluster& cluster, NodeId node, NodeUse& use) {
  const std::vector<Gpu> cards = GpusOf(cluster, node);
  int64_t percent_taken = 0;
  for (const Gpu& gpu : cards) {
    if (!gpu.healthy) continue;
    ++use.gpus.allocatable;
    percent_taken += kWholeGpu - gpu.Free();
    use.idle_gpus += gpu.Free() == kWholeGpu ? 1 : 0;
  }
  use.gpus.requested = static_cast<double>(percent_taken) / kWholeGpu;
  if (!cards.empty()) return;
  for (const ResourceList::Entry& entry : cluster.nodes()[node].allocatable) {
    if (!entry.name.ends_with("/gpu")) continue;
    const ResourceColumn& column = cluster.resources()[cluster.resources().IdOf(entry.name)];
    use.gpus.Add(UseOfColumn(column, node, nullptr));
    use.idle_gpus += std::max<int64_t>(0, column.Free(node));
  }
}

}  // namespace

std::optional<double> ResourceUse::RequestedPercent() const { return ShareInPercent(requested, allocatable); }

std::optional<double> ResourceUse::MeasuredPercent() const {
  return ShareInPercent(measured, allocatable_where_measured);
}

void ResourceUse::Add(const ResourceUse& other) {
  allocatable += other.allocatable;
  requested += other.requested;
  measured += other.measured;
  allocatable_where_measured += other.allocatable_where_measured;
}

void NodeUse::Add(const NodeUse& other) {
  cpu.Add(other.cpu);
  memory.Add(other.memory);
  gpus.Add(other.gpus);
  idle_gpus += other.idle_gpus;
}

NodeUse UseOfNode(const Cluster& cluster, NodeId node) {
  const auto* metrics = cluster.objects().Find<NodeMetrics>(cluster.nodes().NameOf(node));
  const auto* koordinator = cluster.objects().Find<KoordNodeMetric>(cluster.nodes().NameOf(node));
  const ResourceList* usage = metrics ? &metrics->usage : koordinator ? &koordinator->node_usage : nullptr;
  NodeUse use{.cpu = UseOfColumn(cluster.resources()[ResourceId::kCpu], node, usage),
              .memory = UseOfColumn(cluster.resources()[ResourceId::kMemory], node, usage)};
  AddCardsOfNode(cluster, node, use);
  return use;
}

NodeUse UseOfNodes(const Cluster& cluster, const NodeMask& nodes) {
  NodeUse use;
  for (const NodeId node : nodes) use.Add(UseOfNode(cluster, node));
  return use;
}

}  // namespace stowage
