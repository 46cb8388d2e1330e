#include <benchmark/benchmark.h>

#include <random>

#include "bench/clusters.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

// 5,000 nodes in 50 racks, and gangs that all fit. Without `is_grouped` the same pods stand alone.
Snapshot MakeRacksWithGangs(int gangs, int size, bool is_grouped) {
  Snapshot snapshot;
  for (int number = 0; number < 5000; ++number) {
    Node& node = snapshot.nodes.emplace_back(MakeNode(number, 96, 512));
    node.meta.labels = node.meta.labels.With("rack", std::to_string(number / 100));
  }
  std::mt19937_64 random(1);
  for (int gang = 0; gang < gangs; ++gang) {
    Pod pod = MakeAppPod(gang, static_cast<int64_t>(2 + random() % 11) * 1000, 4096);
    if (is_grouped) {
      pod.meta.annotations = {{"gang.scheduling.koordinator.sh/name", std::to_string(gang)},
                              {"gang.scheduling.koordinator.sh/min-available", std::to_string(size)}};
      if (gangs > 1) pod.meta.annotations = pod.meta.annotations.With(kRequiredTopologyAnnotation, "rack");
    }
    for (int member = 0; member < size; ++member)
      snapshot.pods.emplace_back(pod).meta.name = fmt::format("gang-{}-{}", gang, member);
  }
  return snapshot;
}

void Gangs(benchmark::State& state, int gangs, int size) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::unique_ptr<Engine> engine = MakeEngine(MakeRacksWithGangs(gangs, size, state.range(0) != 0));
    state.ResumeTiming();
    state.counters["placed"] = static_cast<double>(SchedulePending(engine->scheduler()).placements.size());
    state.PauseTiming();
    engine.reset();
    state.ResumeTiming();
  }
  state.counters["pods/s"] = benchmark::Counter(gangs * size, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(Gangs, of_4_in_one_rack, 2500, 4)
    ->ArgName("grouped")
    ->DenseRange(0, 1)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);
BENCHMARK_CAPTURE(Gangs, one_of_4096, 1, 4096)
    ->ArgName("grouped")
    ->DenseRange(0, 1)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(5);

}  // namespace
}  // namespace stowage::bench
