#include "status/node_totals.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.h"
#include "plugins/devices/gpus/gpu_request.h"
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

// Such a taint does not set a node aside for some pods. It says that the node is in trouble, or on its way in or out.
bool TakesNodeOut(const Taint& taint) {
  constexpr std::string_view kOfProviders[] = {
      "node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
      "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/unregistered"};
  return taint.BarsScheduling() && (taint.ReportsCondition() || Contains(kOfProviders, taint.key));
}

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
    std::vector<NodeUse> uses;
    uses.reserve(pool.size());
    for (const NodeId node : pool) uses.push_back(UseOfNode(cluster_, node));
    const PoolDemand demand = DemandOn(pool, uses);
    std::vector<NodeTotals> groups;
    groups.reserve(pool.size());
    for (size_t i = 0; i < pool.size(); ++i) groups.push_back(GroupOfOne(pool[i], uses[i], demand));
    return groups;
  }

 private:
  PoolDemand DemandOn(const std::vector<NodeId>& pool, const std::vector<NodeUse>& uses) const {
    std::vector<int64_t> cpus;
    std::vector<int64_t> memories;
    NodeMask with_cards = cluster_.nodes().None();
    double most_cards = 0;
    for (size_t i = 0; i < pool.size(); ++i) {
      with_cards.Set(pool[i], uses[i].gpus.allocatable > 0);
      most_cards = std::max(most_cards, uses[i].gpus.allocatable);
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

  // The scheduler holds room for the pods that are nominated to the node, so that is not free.
  int64_t FreeOn(NodeId node, ResourceId resource) const {
    int64_t free = std::max<int64_t>(0, cluster_.resources()[resource].Free(node));
    for (const NominatedPods::Nominee& nominee : cluster_.nominated().On(node))
      free -= std::min(free, resource == ResourceId::kPods ? 1 : nominee.pod_class->resources.Of(resource).requested);
    return free;
  }

  // A nominee that wants a share may be given an idle card.
  int64_t HeldCardsOn(NodeId node, int64_t idle) const {
    int64_t held = 0;
    for (const NominatedPods::Nominee& nominee : cluster_.nominated().On(node)) {
      const int64_t cards = std::max(WholeGpusOf(cluster_, *nominee.pod_class),
                                     GpuRequestOf(nominee.pod_class->resources, cluster_.resources()).Gpus());
      held += std::min(idle - held, cards);
    }
    return held;
  }

  NodeTotals GroupOfOne(NodeId id, const NodeUse& use, const PoolDemand& demand) const {
    const Node& node = cluster_.nodes()[id];
    const std::optional<double> price = PriceOf(node, prices_);
    const bool is_out = node.cordoned || !node.ready || std::ranges::any_of(node.taints, TakesNodeOut);
    NodeTotals group{.zone = std::string(node.meta.labels.Value(kZoneLabel)),
                     .nodes = 1,
                     .unavailable = is_out ? 1U : 0U,
                     .priced = price ? 1U : 0U,
                     .hourly_cost = price.value_or(0),
                     .use = use};
    if (is_out) return group;

    const int64_t held_cards = HeldCardsOn(id, use.idle_gpus);
    const int64_t idle_cards = use.idle_gpus - held_cards;
    const FreeRoom room{FreeOn(id, ResourceId::kCpu), FreeOn(id, ResourceId::kMemory), static_cast<double>(idle_cards)};
    const bool has_room = FreeOn(id, ResourceId::kPods) > 0 && room.cpu > 0 && room.memory > 0;
    if (has_room) {
      const double cpu_for_memory = static_cast<double>(room.memory) / use.memory.allocatable * use.cpu.allocatable;
      NodeTotals::LargestPod largest{node.meta.name, room, std::min(static_cast<double>(room.cpu), cpu_for_memory)};
      for (const Taint& taint : node.taints) {
        if (taint.BarsScheduling()) largest.taints.push_back(taint.ToString());
      }
      group.largest_pod = std::move(largest);
    }
    if (!has_room || room.cpu < demand.median_cpu || room.memory < demand.median_memory) {
      const double free_cards = use.gpus.allocatable - use.gpus.requested - static_cast<double>(held_cards);
      group.stranded = {room.cpu, room.memory, std::max(0.0, free_cards)};
    } else {
      group.stranded.gpus = static_cast<double>(idle_cards % demand.most_pending_gpus);
    }
    return group;
  }

  const Cluster& cluster_;
  const Prices& prices_;
  std::vector<const PodClass*> pending_for_gpus_;
};

int64_t SumUpToLimit(int64_t a, int64_t b) { return ResourceArrays::Saturate(__int128_t{a} + b); }

}  // namespace

void NodeTotals::Add(const NodeTotals& other) {
  nodes += other.nodes;
  unavailable += other.unavailable;
  priced += other.priced;
  hourly_cost += other.hourly_cost;
  use.Add(other.use);
  stranded = {SumUpToLimit(stranded.cpu, other.stranded.cpu), SumUpToLimit(stranded.memory, other.stranded.memory),
              stranded.gpus + other.stranded.gpus};
  const auto rank = [](const LargestPod& pod) { return std::tuple(pod.taints.empty(), pod.room.gpus, pod.size); };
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
