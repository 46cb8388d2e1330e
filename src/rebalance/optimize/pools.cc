#include "rebalance/optimize/pools.h"

#include "plugins/devices/gpus/gpu_index.h"
#include "rebalance/policy/prices.h"

namespace stowage {
namespace {

struct PoolShare {
  double used = 0;
  double total = 0;

  void Add(int64_t more_used, int64_t more_total) {
    used += static_cast<double>(more_used);
    total += static_cast<double>(more_total);
  }
  std::optional<double> Percent() const { return total > 0 ? std::optional(100 * used / total) : std::nullopt; }
};

}  // namespace

std::optional<double> PriceOf(const Node& node, const Prices& prices) {
  if (const double* listed = FindOrNull(prices, InstanceTypeOf(node))) return *listed;
  return ParsePrice(node.meta.annotations.Value(kHourlyCostAnnotation));
}

PoolSurvey::PoolSurvey(const Cluster& cluster, std::string_view label, const Prices& prices)
    : cluster_(cluster), label_(label), prices_(prices) {
  for (const auto& [pool, state] : Survey(cluster.nodes().all())) before_.push_back({std::string(pool), state});
}

PoolSurvey::States PoolSurvey::Survey(const NodeMask& nodes) const {
  struct Totals {
    PoolChange::State state;
    PoolShare cpu;
    PoolShare memory;
    PoolShare gpu;
  };
  auto& gpus = cluster_.index<GpuIndex>();
  gpus.CatchUp();
  const ResourceColumn& cpu = cluster_.resources()[ResourceId::kCpu];
  const ResourceColumn& memory = cluster_.resources()[ResourceId::kMemory];
  std::map<std::string_view, Totals> totals;
  for (const NodeId node : nodes) {
    Totals& pool = totals[PoolOf(cluster_.nodes()[node], label_)];
    ++pool.state.nodes;
    pool.state.cost += CostOf(cluster_.nodes()[node], prices_);
    pool.cpu.Add(cpu.Requested(node), cpu.Allocatable(node));
    pool.memory.Add(memory.Requested(node), memory.Allocatable(node));
    const int64_t whole = int64_t{gpus.RoomOn(node).healthy_gpus} * kWholeGpu;
    pool.gpu.Add(whole - gpus.RoomOn(node).total_percent, whole);
  }
  States states;
  for (const auto& [pool, each] : totals)
    states[pool] = {each.state.nodes, each.state.cost, each.cpu.Percent(), each.memory.Percent(), each.gpu.Percent()};
  return states;
}

std::vector<PoolChange> PoolSurvey::Changes(const NodeMask& gone) const {
  States after = Survey(cluster_.nodes().all() - gone);
  std::vector<PoolChange> changes = before_;
  for (PoolChange& change : changes) change.after = after[change.pool];
  return changes;
}

}  // namespace stowage
