#include <benchmark/benchmark.h>

#include <random>

#include "bench/clusters.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

constexpr int kPreemptors = 1000;

Pod WithPriority(Pod pod, int32_t priority) {
  PodSpec spec = *pod.spec;
  spec.priority = priority;
  pod.spec = std::move(spec);
  return pod;
}

// 5,000 nodes, each filled to its last millicore by 30 pods, and preemptors that are all different.
Snapshot MakeFullCluster(bool budgets, Rules rules) {
  constexpr int kNodes = 5000;
  constexpr int kApps = 1500;
  constexpr int64_t kMillicores[] = {500, 1000, 1500};  // Ten of each fill 30 cores.
  std::mt19937_64 random(1);
  Snapshot snapshot;
  std::vector<Pod> apps;
  for (int app = 0; app < kApps; ++app) {
    apps.push_back(WithPriority(MakeAppPod(app, kMillicores[app % 3], 1024), static_cast<int32_t>(random() % 4) * 100));
    if (budgets && app % 2 == 0) {
      snapshot.objects.Set(PodDisruptionBudget{
          .meta = apps.back().meta, .selector = Selector::Of(apps.back().meta.labels), .disruptions_allowed = 1});
    }
  }
  for (int number = 0; number < kNodes; ++number) {
    snapshot.nodes.push_back(MakeNode(number, 30, 64));
    for (size_t i = 0; i < 30; ++i) {
      Pod& pod = snapshot.pods.emplace_back(apps[random() % (kApps / 3) * 3 + i % 3]);
      pod.meta.name = fmt::format("running-{}-{}", number, i);
      pod.node_name = snapshot.nodes.back().meta.name;
      pod.status.started = Time(std::chrono::seconds(random() % 10'000'000));
    }
  }
  for (int i = 0; i < kPreemptors; ++i) {
    snapshot.pods.push_back(WithPriority(MakeAppPod(kApps + i % 50, 2000 + 2 * i, 2048, rules), 1000));
    snapshot.pods.back().meta.name = fmt::format("urgent-{}", i);
  }
  return snapshot;
}

void Preempt(benchmark::State& state, bool budgets, Rules rules) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::unique_ptr<Engine> engine = MakeEngine(MakeFullCluster(budgets, rules));
    state.ResumeTiming();
    const BatchResult result = SchedulePending(engine->scheduler());
    state.PauseTiming();
    state.counters["preempting"] = static_cast<double>(
        std::ranges::count_if(result.placements, [](const Placement& each) { return !each.preempted.empty(); }));
    engine.reset();
    state.ResumeTiming();
  }
  state.counters["preemptors/s"] = benchmark::Counter(kPreemptors, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(Preempt, resources, false, Rules::kNone)->Unit(benchmark::kMillisecond)->Iterations(2);
BENCHMARK_CAPTURE(Preempt, budgets, true, Rules::kNone)->Unit(benchmark::kMillisecond)->Iterations(2);
BENCHMARK_CAPTURE(Preempt, anti_affinity, false, Rules::kAffinity)->Unit(benchmark::kMillisecond)->Iterations(2);

}  // namespace
}  // namespace stowage::bench
