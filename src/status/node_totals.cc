#include "status/node_totals.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "plugins/devices/gpus/gpu_reader.h"
#include "rebalance/optimize/pools.h"

namespace stowage {
namespace {

// The cards of a pod that asks for whole ones, of any maker.
int64_t WholeGpusOf(const Cluster& cluster, const PodClass& pod) {
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    const std::string& name = cluster.resources()[amount.resource].name();
    if (name.ends_with("/gpu"))
      return name.starts_with("koordinator.sh/") ? amount.requested / kWholeGpu : amount.requested;
  }
  return 0;
}

int64_t MedianOf(std::vector<int64_t>& values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// What the pods of one pool ask for.
struct PoolDemand {
  int64_t median_cpu = 0;
  int64_t median_memory = 0;
  int64_t most_pending_gpus = 1;
};

struct NodeCards {
  ResourceUse use;
  double free = 0;
  int64_t wholly_free = 0;
};

class NodeSurvey {
 public:
  NodeSurvey(const Cluster& cluster, const Prices& prices) : cluster_(cluster), prices_(prices) {
    FlatSet<uint64_t> seen;
    for (const PodId pod : cluster.AllPods()) {
      const PodClass& pod_class = cluster.ClassOf(pod);
      if (cluster.IsPending(pod) && WholeGpusOf(cluster, pod_class) > 1 && seen.insert(pod_class.serial).second)
        pending_for_gpus_.push_back(&pod_class);
    }
  }

  // A group of one for each node of a pool.
  std::vector<NodeTotals> Survey(const std::vector<NodeId>& pool) const {
    std::vector<NodeCards> cards;
    cards.reserve(pool.size());
    for (const NodeId node : pool) cards.push_back(CardsOf(node));
    const PoolDemand demand = DemandOn(pool, cards);
    std::vector<NodeTotals> groups;
    groups.reserve(pool.size());
    for (size_t i = 0; i < pool.size(); ++i) groups.push_back(GroupOfOne(pool[i], cards[i], demand));
    return groups;
  }

 private:
  NodeCards CardsOf(NodeId node) const {
    NodeCards cards;
    for (const Gpu& gpu : GpusOf(cluster_, node)) {
      cards.use.Add({.allocatable = 1, .requested = static_cast<double>(gpu.used) / kWholeGpu});
      cards.free += static_cast<double>(gpu.Free()) / kWholeGpu;
      cards.wholly_free += gpu.Free() == kWholeGpu ? 1 : 0;
    }
    if (cards.use.allocatable > 0) return cards;
    for (const ResourceList::Entry& entry : cluster_.nodes()[node].allocatable) {
      if (!entry.name.ends_with("/gpu")) continue;
      const ResourceColumn& column = cluster_.resources()[cluster_.resources().IdOf(entry.name)];
      cards.use.Add({static_cast<double>(column.Allocatable(node)), static_cast<double>(column.Requested(node))});
      cards.wholly_free += std::max<int64_t>(0, column.Free(node));
    }
    cards.free = static_cast<double>(cards.wholly_free);
    return cards;
  }

  PoolDemand DemandOn(const std::vector<NodeId>& pool, const std::vector<NodeCards>& cards) const {
    std::vector<int64_t> cpus;
    std::vector<int64_t> memories;
    NodeMask with_cards = cluster_.nodes().None();
    double most_cards = 0;
    for (size_t i = 0; i < pool.size(); ++i) {
      with_cards.Set(pool[i], cards[i].use.allocatable > 0);
      most_cards = std::max(most_cards, cards[i].use.allocatable);
      for (const PodId pod : cluster_.PodsOn(pool[i])) {
        if (cluster_.pod(pod).BelongsToNode()) continue;
        cpus.push_back(cluster_.ClassOf(pod).resources.Of(ResourceId::kCpu).requested);
        memories.push_back(cluster_.ClassOf(pod).resources.Of(ResourceId::kMemory).requested);
      }
    }
    PoolDemand demand{MedianOf(cpus), MedianOf(memories)};
    for (const PodClass* pod : pending_for_gpus_) {
      const int64_t asked = WholeGpusOf(cluster_, *pod);
      if (asked <= demand.most_pending_gpus || static_cast<double>(asked) > most_cards) continue;
      const NodeTable& nodes = cluster_.nodes();
      if (with_cards.Intersects(nodes.Allowed(*pod->spec->node_constraints) - nodes.Barred(*pod->spec->tolerations)))
        demand.most_pending_gpus = asked;
    }
    return demand;
  }

  ResourceUse UseOf(NodeId node, ResourceId resource) const {
    const ResourceColumn& column = cluster_.resources()[resource];
    ResourceUse use{static_cast<double>(column.Allocatable(node)), static_cast<double>(column.Requested(node))};
    const auto* metrics = cluster_.objects().Find<NodeMetrics>(cluster_.nodes().NameOf(node));
    const auto* koordinator = cluster_.objects().Find<KoordNodeMetric>(cluster_.nodes().NameOf(node));
    const ResourceList* usage = metrics ? &metrics->usage : koordinator ? &koordinator->node_usage : nullptr;
    if (!usage || !usage->Has(column.name())) return use;
    use.measured = static_cast<double>(usage->Amount(column.name()));
    use.allocatable_where_measured = use.allocatable;
    return use;
  }

  NodeTotals GroupOfOne(NodeId id, const NodeCards& cards, const PoolDemand& demand) const {
    const Node& node = cluster_.nodes()[id];
    const std::optional<double> price = PriceOf(node, prices_);
    NodeTotals group{.zone = std::string(node.meta.labels.Value(kZoneLabel)),
                     .nodes = 1,
                     .unavailable = node.cordoned || !node.ready ? 1U : 0U,
                     .priced = price ? 1U : 0U,
                     .hourly_cost = price.value_or(0),
                     .cpu = UseOf(id, ResourceId::kCpu),
                     .memory = UseOf(id, ResourceId::kMemory),
                     .gpus = cards.use};
    if (group.unavailable > 0) return group;

    const auto free = [&](ResourceId resource) {
      return std::max<int64_t>(0, cluster_.resources()[resource].Free(id));
    };
    const FreeRoom room{free(ResourceId::kCpu), free(ResourceId::kMemory), static_cast<double>(cards.wholly_free)};
    const bool has_room = free(ResourceId::kPods) > 0 && room.cpu > 0 && room.memory > 0;
    if (has_room) {
      const double cpu_for_memory = static_cast<double>(room.memory) / group.memory.allocatable * group.cpu.allocatable;
      group.largest_pod = {node.meta.name, room, std::min(static_cast<double>(room.cpu), cpu_for_memory)};
    }
    if (!has_room || room.cpu < demand.median_cpu || room.memory < demand.median_memory) {
      group.stranded = {room.cpu, room.memory, cards.free};
    } else {
      group.stranded.gpus = static_cast<double>(cards.wholly_free % demand.most_pending_gpus);
    }
    return group;
  }

  const Cluster& cluster_;
  const Prices& prices_;
  std::vector<const PodClass*> pending_for_gpus_;
};

std::optional<double> ShareInPercent(double part, double whole) {
  return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

int64_t SumUpToLimit(int64_t a, int64_t b) { return ResourceArrays::Saturate(__int128_t{a} + b); }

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

void NodeTotals::Add(const NodeTotals& other) {
  nodes += other.nodes;
  unavailable += other.unavailable;
  priced += other.priced;
  hourly_cost += other.hourly_cost;
  cpu.Add(other.cpu);
  memory.Add(other.memory);
  gpus.Add(other.gpus);
  stranded = {SumUpToLimit(stranded.cpu, other.stranded.cpu), SumUpToLimit(stranded.memory, other.stranded.memory),
              stranded.gpus + other.stranded.gpus};
  const auto rank = [](const LargestPod& pod) { return std::pair(pod.room.gpus, pod.size); };
  if (other.largest_pod && (!largest_pod || rank(*other.largest_pod) > rank(*largest_pod)))
    largest_pod = other.largest_pod;
}

NodeOverview SurveyNodes(const Cluster& cluster, std::string_view pool_label, const Prices& prices) {
  std::map<std::string_view, std::vector<NodeId>> pools;
  for (const NodeId node : cluster.nodes().all()) pools[PoolOf(cluster.nodes()[node], pool_label)].push_back(node);
  const NodeSurvey survey(cluster, prices);
  NodeOverview groups;
  std::map<std::string, NodeTotals> zones;
  for (const auto& [name, nodes] : pools) {
    NodeTotals& pool = groups.pools.emplace_back(NodeTotals{.pool = std::string(name)});
    std::map<std::string, NodeTotals> own_zones;
    for (const NodeTotals& node : survey.Survey(nodes)) {
      pool.Add(node);
      zones.try_emplace(node.zone, NodeTotals{.zone = node.zone}).first->second.Add(node);
      own_zones.try_emplace(node.zone, NodeTotals{.pool = pool.pool, .zone = node.zone}).first->second.Add(node);
    }
    groups.cluster.Add(pool);
    for (auto& [zone, group] : own_zones) groups.zones_of_pools.push_back(std::move(group));
  }
  for (auto& [zone, group] : zones) groups.zones.push_back(std::move(group));
  return groups;
}

}  // namespace stowage
