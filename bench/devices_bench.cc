#include <benchmark/benchmark.h>

#include <random>

#include "bench/clusters.h"
#include "plugins/devices/gpus/gpu_reader.h"
#include "plugins/devices/groups/group_allocator.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

constexpr int kGpuNodes = 1200;
constexpr int kGpuPods = 10'000;

Node MakeGpuNode(int number) {
  constexpr struct {
    int64_t cards, cores;
    std::string_view model;
  } kKinds[] = {{8, 96, "large"}, {8, 128, "large"}, {4, 48, "medium"}, {2, 64, "small"}, {2, 24, "small"}};
  const auto& kind = kKinds[number % std::size(kKinds)];
  Node node = MakeNode(number, kind.cores, 4 * kind.cores);
  node.meta.labels = node.meta.labels.With("model", kind.model);
  node.allocatable[kNvidiaGpu] = Quantity::FromUnits(kind.cards);
  return node;
}

// Shares, whole cards and pods without GPUs, from `shapes` shapes, asking for more than the cluster has.
Snapshot MakeGpuCluster(int shapes) {
  constexpr int64_t kPercents[] = {0,  0,  10,  15,  25,  33,  40,  50,  50,  60,
                                   75, 80, 100, 100, 100, 100, 100, 100, 200, 400};
  std::mt19937_64 random(1);
  std::vector<Pod> templates;
  for (int shape = 0; shape < shapes; ++shape) {
    const int64_t percent = kPercents[shape % std::size(kPercents)];
    const auto millicores = static_cast<int64_t>(1000 + random() % (6000 + 140 * percent));
    Pod& pod = templates.emplace_back(MakeAppPod(shape, millicores, millicores * (2 + shape % 3)));
    PodSpec spec = *pod.spec;
    spec.containers[0].requests[kKoordGpu] = Quantity::FromUnits(percent);
    if (shape % 11 == 0) spec.node_constraints = NodeConstraints{.selector = Selector::Of({{"model", "medium"}})};
    pod.spec = std::move(spec);
  }
  Snapshot snapshot;
  for (int number = 0; number < kGpuNodes; ++number) snapshot.nodes.push_back(MakeGpuNode(number));
  for (int number = 0; number < kGpuPods; ++number) {
    snapshot.pods.emplace_back(templates[random() % templates.size()]).meta.name = fmt::format("pod-{}", number);
  }
  return snapshot;
}

double PercentOfGpuAllocated(const Cluster& cluster) {
  double used = 0;
  double cards = 0;
  for (const NodeId node : cluster.nodes().all()) {
    for (const Gpu& card : GpusOf(cluster, node)) {
      used += card.used;
      ++cards;
    }
  }
  return used / cards;
}

// From decoded objects to the last decision, learning the mix included.
void PackGpus(benchmark::State& state, std::string_view preset, int shapes) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    Snapshot snapshot = MakeGpuCluster(shapes);
    state.ResumeTiming();
    std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot), Preset(preset));
    const size_t placed = SchedulePending(engine->scheduler()).placements.size();
    state.PauseTiming();
    state.counters["placed"] = static_cast<double>(placed);
    state.counters["allocated%"] = PercentOfGpuAllocated(engine->cluster());
    engine.reset();
    state.ResumeTiming();
  }
  state.counters["pods/s"] = benchmark::Counter(kGpuPods, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(PackGpus, gpu_packing, "gpu-packing", 200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PackGpus, gpu_packing_many_shapes, "gpu-packing", kGpuPods)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PackGpus, packing, "packing", 200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PackGpus, default, "default", 200)->Unit(benchmark::kMillisecond);

enum class GroupAsk { kClosestCount, kUntiedCount, kCardsWithMemory };

// One pod on one node, with no verdict remembered: all 16 GPUs of two halves of four boards.
void AllocateSixteenGpus(benchmark::State& state, GroupAsk ask) {
  constexpr int kGpus = 16;
  NodeDeviceInfo node;
  PodDeviceInfo pod{.requests = {{std::string(kGenerateTopology), ask == GroupAsk::kClosestCount ? 1 : 0}},
                    .containers = {{.name = "main", .requests = {{std::string(kNvidiaGpu), kGpus}}}}};
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    const std::string path = fmt::format("resource/group/gpugrp1/{}/gpugrp0/{}/gpu/{}/", gpu / 8, gpu / 2, gpu);
    node.allocatable[path + "cards"] = 1;
    node.allocatable[path + "memory"] = int64_t{32} << 30;
    if (ask != GroupAsk::kCardsWithMemory) continue;
    pod.containers[0].requests[path + "cards"] = 1;
    pod.containers[0].requests[path + "memory"] = int64_t{gpu + 1} << 30;
  }
  const GroupLayout layout(node);
  const std::string annotation = WritePodDeviceInfo(pod);
  GroupAllocator allocator(*GroupRequest::Of(&annotation, {}));
  for ([[maybe_unused]] auto iteration : state) {
    if (allocator.Allocate(layout, layout.used_by_others).fit == GroupFit::kFits) continue;
    state.SkipWithError("the pod does not fit");
    break;
  }
}

BENCHMARK_CAPTURE(AllocateSixteenGpus, closest_count, GroupAsk::kClosestCount)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(AllocateSixteenGpus, untied_count, GroupAsk::kUntiedCount)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(AllocateSixteenGpus, cards_with_memory, GroupAsk::kCardsWithMemory)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace stowage::bench
