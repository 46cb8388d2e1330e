#include <benchmark/benchmark.h>
#include <malloc.h>

#include <chrono>
#include <ctime>
#include <fstream>

#include "base/clock.h"
#include "bench/awkward_shapes.h"
#include "bench/clusters.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

// From decoded objects to the last decision, indexes included.
void Schedule(benchmark::State& state, ClusterShape shape, FastPaths fast_paths) {
  size_t placed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    Snapshot snapshot = MakeCluster(shape);
    state.ResumeTiming();
    std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot), Preset(), {.fast_paths = fast_paths});
    placed = SchedulePending(engine->scheduler()).placements.size();
    state.PauseTiming();
    engine.reset();
    state.ResumeTiming();
  }
  state.counters["placed"] = static_cast<double>(placed);
  state.counters["pods/s"] = benchmark::Counter(shape.pending, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(Schedule, basic, ClusterShape{}, FastPaths{})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Schedule, basic_plain, ClusterShape{}, FastPaths::Plain())->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Schedule, unique, ClusterShape{.replicas_per_app = 1}, FastPaths{})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Schedule, spread, ClusterShape{.rules = Rules::kSpread}, FastPaths{})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Schedule, affinity, ClusterShape{.rules = Rules::kAffinity}, FastPaths{})
    ->Unit(benchmark::kMillisecond);

// From 1.36 balanced allocation needs each node's score without the pod too. How fast is that, beside 1.34?
void Version136(benchmark::State& state, ClusterShape shape) {
  const auto seconds_as = [&](int32_t minor) {
    Snapshot snapshot = MakeCluster(shape);
    const std::clock_t start = std::clock();
    const std::unique_ptr<Engine> engine =
        MakeEngine(std::move(snapshot), Preset(), {.features = Features({.minor = minor}, VersionSource::kUser)});
    state.counters["placed"] = static_cast<double>(SchedulePending(engine->scheduler()).placements.size());
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  double older = 0;
  double newer = 0;
  for ([[maybe_unused]] auto iteration : state) {
    older += seconds_as(34);
    newer += seconds_as(36);
  }
  state.counters["speed over 1.34"] = older / newer;
}

BENCHMARK_CAPTURE(Version136, basic, ClusterShape{})->Unit(benchmark::kMillisecond)->Iterations(10);
BENCHMARK_CAPTURE(Version136, unique, ClusterShape{.replicas_per_app = 1})
    ->Unit(benchmark::kMillisecond)
    ->Iterations(10);
BENCHMARK_CAPTURE(Version136, spread, ClusterShape{.rules = Rules::kSpread})
    ->Unit(benchmark::kMillisecond)
    ->Iterations(10);

// The seconds that a decision takes, indexes included.
double SecondsToDecide(std::string_view shape, int nodes, benchmark::State& state) {
  const std::unique_ptr<Engine> engine = MakeEngine(MakeAwkwardCluster(shape, nodes));
  const Instant start = Clock::now();
  const BatchResult result = SchedulePending(engine->scheduler());
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  state.counters["placed"] = static_cast<double>(result.placements.size());
  return seconds / static_cast<double>(result.placements.size() + result.unschedulable.size());
}

// How much slower a decision is than with no rules, and than on a tenth of the cluster.
void Awkward(benchmark::State& state) {
  const std::vector<std::string_view> names = AwkwardShapeNames();
  const std::string_view shape = names.at(state.range(0));
  state.SetLabel(std::string(shape));
  for ([[maybe_unused]] auto iteration : state) {
    const double plain = SecondsToDecide(names[0], 5000, state);
    const double small = SecondsToDecide(shape, 500, state);
    const double large = SecondsToDecide(shape, 5000, state);
    state.SetIterationTime(large);
    state.counters["over plain"] = large / plain;
    state.counters["over 500 nodes"] = large / small;
  }
}

BENCHMARK(Awkward)
    ->DenseRange(1, static_cast<int>(AwkwardShapeNames().size()) - 1)
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kMicrosecond);

void ResetPeakMemory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

double PeakMemoryMib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

// 5,000 Deployments of 30 pods on 5,000 nodes: does a decision cost more as the cluster fills?
void FillLargestCluster(benchmark::State& state, Rules rules) {
  const ClusterShape shape{
      .running_per_node = 0, .pending = 150'000, .replicas_per_app = 30, .rules = rules, .replica_sets = true};
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    ResetPeakMemory();
    Snapshot snapshot = MakeCluster(shape);
    state.ResumeTiming();
    const std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot));
    const std::vector<PodId> queue = PendingInQueueOrder(engine->scheduler());
    std::vector<double> tenths;
    double placed = 0;
    for (size_t tenth = 0; tenth < 10; ++tenth) {
      const Clock::time_point start = Clock::now();
      for (const PodId pod : std::span(queue).subspan(tenth * queue.size() / 10, queue.size() / 10)) {
        const Decision decision = engine->scheduler().Decide(pod);
        if (decision.kind != Decision::Kind::kFits) continue;
        engine->cluster().Place(pod, decision.node, decision.allocation);
        ++placed;
      }
      tenths.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    }
    state.counters["placed"] = placed;
    state.counters["last/first tenth"] = tenths.back() / tenths.front();
    state.counters["peak MiB"] = PeakMemoryMib();
  }
}

BENCHMARK_CAPTURE(FillLargestCluster, default_spread, Rules::kNone)->Unit(benchmark::kMillisecond)->Iterations(1);
BENCHMARK_CAPTURE(FillLargestCluster, spread, Rules::kSpread)->Unit(benchmark::kMillisecond)->Iterations(1);
BENCHMARK_CAPTURE(FillLargestCluster, affinity, Rules::kAffinity)->Unit(benchmark::kMillisecond)->Iterations(1);

}  // namespace
}  // namespace stowage::bench
