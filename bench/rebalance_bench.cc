#include <benchmark/benchmark.h>

#include <cstdlib>
#include <random>

#include "bench/clusters.h"
#include "rebalance/planner.h"

namespace stowage::bench {
namespace {

struct LopsidedShape {
  int nodes = 0;
  int crowded_pods = 0;  // On each of two nodes in five.
  int sparse_pods = 0;   // On each of the others.
};

// Apps have 50 replicas on average, of much the same size. A quarter spread over zones, and half have a budget.
// Crowded nodes are about 90% full.
Snapshot MakeLopsidedCluster(const LopsidedShape& shape) {
  constexpr int64_t kCores = 32;
  std::mt19937_64 random(1);
  Snapshot snapshot;
  std::vector<Pod> apps;
  const int pods = shape.nodes / 5 * (2 * shape.crowded_pods + 3 * shape.sparse_pods);
  for (int app = 0; app < pods / 50; ++app) {
    const int64_t millicores = kCores * 900 / shape.crowded_pods * static_cast<int64_t>(90 + random() % 21) / 100;
    Pod& pod =
        apps.emplace_back(MakeAppPod(app, millicores, 2 * millicores, app % 4 == 0 ? Rules::kSpread : Rules::kNone));
    snapshot.objects.Set(MakeReplicaSet(pod));
    if (app % 2 == 0)
      snapshot.objects.Set(
          PodDisruptionBudget{.meta = pod.meta, .selector = Selector::Of(pod.meta.labels), .disruptions_allowed = 5});
  }
  for (int number = 0; number < shape.nodes; ++number) {
    snapshot.nodes.push_back(MakeNode(number, kCores, 4 * kCores));
    for (int i = 0; i < (number % 5 < 2 ? shape.crowded_pods : shape.sparse_pods); ++i) {
      Pod& pod = snapshot.pods.emplace_back(apps[random() % apps.size()]);
      pod.meta.name = fmt::format("running-{}-{}", number, i);
      pod.node_name = snapshot.nodes.back().meta.name;
      pod.status = {.phase = Phase::kRunning, .ready = true};
    }
  }
  return snapshot;
}

// Times the plan together with building the engine's indexes.
void Rebalance(benchmark::State& state, LopsidedShape shape, PlanMode mode, std::string_view strategy,
               std::string_view args) {
  const std::string text = fmt::format(
      "{{apiVersion: descheduler/v1alpha2, kind: DeschedulerPolicy, profiles: [{{pluginConfig: "
      "[{{name: {0}, args: {{{1}}}}}], plugins: {{balance: {{enabled: [{0}]}}}}}}]}}",
      strategy, args);
  const Policy policy = ReadPolicy(OpenMemory(text), "policy").value();
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    Snapshot snapshot = MakeLopsidedCluster(shape);
    state.counters["pods"] = static_cast<double>(snapshot.pods.size());
    state.ResumeTiming();
    std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot));
    const Plan plan = PlanRebalance(engine->scheduler(), policy, {.mode = mode}).value();
    state.PauseTiming();
    state.counters["moves"] = static_cast<double>(plan.moves.size());
    state.counters["waves"] = plan.Waves();
    engine.reset();
    state.ResumeTiming();
  }
}

void Relieve(benchmark::State& state, LopsidedShape shape, PlanMode mode, int target) {
  Rebalance(state, shape, mode, "LowNodeUtilization",
            fmt::format("thresholds: {{cpu: 30, memory: 30}}, targetThresholds: {{cpu: {0}, memory: {0}}}", target));
}

void Consolidate(benchmark::State& state, LopsidedShape shape) {
  Rebalance(state, shape, PlanMode::kSteered, "HighNodeUtilization", "thresholds: {cpu: 30, memory: 30}");
}

constexpr LopsidedShape kThousandNodes{1000, 19, 4};
constexpr LopsidedShape kFiveThousandNodes{5000, 60, 10};

BENCHMARK_CAPTURE(Relieve, predicted_1000, kThousandNodes, PlanMode::kPredicted, 67)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(3);
BENCHMARK_CAPTURE(Relieve, steered_1000, kThousandNodes, PlanMode::kSteered, 67)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(3);
BENCHMARK_CAPTURE(Relieve, predicted_5000, kFiveThousandNodes, PlanMode::kPredicted, 74)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1);
BENCHMARK_CAPTURE(Relieve, steered_5000, kFiveThousandNodes, PlanMode::kSteered, 74)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1);
BENCHMARK_CAPTURE(Consolidate, steered_1000, kThousandNodes)->Unit(benchmark::kMillisecond)->Iterations(3);

}  // namespace
}  // namespace stowage::bench
