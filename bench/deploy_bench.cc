#include <benchmark/benchmark.h>

#include <random>

#include "bench/clusters.h"
#include "deploy/deploy_plan.h"
#include "plugins/cpus/core_demand.h"
#include "plugins/cpus/cpu_pinning.h"
#include "syntax/json_writer.h"

namespace stowage::bench {
namespace {

constexpr int kFleetNodes = 5000;

// 64 cores each. About half of them are partly taken, each by a different amount.
std::vector<NodeCores> MakeUnlikeCores(int64_t oversell) {
  std::mt19937_64 random(1);
  std::vector<NodeCores> nodes(kFleetNodes);
  for (NodeCores& node : nodes) {
    for (int32_t id = 0; id < 64; ++id) {
      const auto free = static_cast<int64_t>(random() % 2 == 0 ? 100 * oversell : random() % (100 * oversell));
      node.cores.push_back({.id = id, .physical = id, .shared = free % 100 != 0, .free = free});
    }
  }
  return nodes;
}

Replicas MakeReplicas(Engine& engine, const Pod& pod) {
  return Replicas::Of({.workload = {.meta = pod.meta, .kind = "Pod", .pod_template = pod}}, engine.scheduler()).value();
}

void CountAll(benchmark::State& state, const std::vector<NodeCores>& nodes) {
  const CoreRequest request = *CoreRequest::Of(1300, 100);
  int64_t total = 0;
  for (auto _ : state) {
    total = 0;
    for (const NodeCores& node : nodes) total += node.Count(request, 0);
    benchmark::DoNotOptimize(total);
  }
  state.counters["replicas"] = static_cast<double>(total);
}

void CountPinned(benchmark::State& state) { CountAll(state, MakeUnlikeCores(state.range(0))); }
BENCHMARK(CountPinned)->ArgName("oversell")->Arg(1)->Arg(2)->Unit(benchmark::kMillisecond);

void CountPinnedByNumaNode(benchmark::State& state) {
  std::vector<NodeCores> nodes = MakeUnlikeCores(1);
  for (NodeCores& node : nodes) {
    for (Core& core : node.cores) core.zone = core.id / 32;
    node.zones = {{0}, {1}};
  }
  CountAll(state, nodes);
}
BENCHMARK(CountPinnedByNumaNode)->Unit(benchmark::kMillisecond);

// The same through the whole profile. A cold run also reads every node's annotation.
void PinnedCapacity(benchmark::State& state) {
  Snapshot snapshot;
  for (const NodeCores& cores : MakeUnlikeCores(1)) {
    JsonWriter json;
    json.BeginObject();
    for (const Core& core : cores.cores) json.Member(std::to_string(core.id), core.free);
    Node& node = snapshot.nodes.emplace_back(MakeNode(static_cast<int>(snapshot.nodes.size()), 64, 256));
    node.meta.annotations = {{std::string(kCpuPiecesAnnotation), json.EndObject().Take()}};
  }
  const std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot));
  Pod pod = MakeAppPod(0, 1300, 1024);
  pod.meta.annotations = {{std::string(kPinCpusAnnotation), "true"}};
  Replicas replicas = MakeReplicas(*engine, pod);
  int64_t total = MeasureCapacity(replicas).total;
  for (auto _ : state) {
    if (state.range(0) != 0) {  // A node that is set again has its annotation read again.
      state.PauseTiming();
      for (const NodeId node : engine->cluster().nodes().all())
        engine->cluster().SetNode(engine->cluster().nodes()[node]);
      state.ResumeTiming();
    }
    total = MeasureCapacity(replicas).total;
  }
  state.counters["replicas"] = static_cast<double>(total);
}
BENCHMARK(PinnedCapacity)->ArgName("cold")->Arg(0)->Arg(1)->Unit(benchmark::kMillisecond);

void PlainCapacity(benchmark::State& state, Rules rules) {
  const std::unique_ptr<Engine> engine = MakeEngine(MakeCluster({.nodes = kFleetNodes, .pending = 0}));
  Replicas replicas = MakeReplicas(*engine, MakeAppPod(0, 1300, 1024, rules));
  int64_t total = 0;
  for (auto _ : state) total = MeasureCapacity(replicas).total;
  state.counters["replicas"] = static_cast<double>(total);
}
BENCHMARK_CAPTURE(PlainCapacity, resources, Rules::kNone)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PlainCapacity, spread, Rules::kSpread)->Unit(benchmark::kMillisecond);

void DivideAMillion(benchmark::State& state, DeployStrategy strategy) {
  std::mt19937_64 random(1);
  std::vector<NodeRoom> nodes(kFleetNodes);
  for (NodeRoom& node : nodes) {
    node = {.capacity = static_cast<int64_t>(random() % 600), .existing = static_cast<int64_t>(random() % 100)};
    node.rate = 1 / static_cast<double>(node.capacity + node.existing + 1);
    node.usage = node.rate * static_cast<double>(node.existing);
  }
  for (auto _ : state) benchmark::DoNotOptimize(Divide({strategy, 1'000'000}, nodes).value());
}
BENCHMARK_CAPTURE(DivideAMillion, even, DeployStrategy::kEven)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(DivideAMillion, global, DeployStrategy::kGlobal)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(DivideAMillion, drained, DeployStrategy::kDrained)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stowage::bench
