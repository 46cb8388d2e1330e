#include <benchmark/benchmark.h>
#include <malloc.h>

#include <cstdlib>
#include <ctime>
#include <deque>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include "base/clock.h"
#include "bench/clusters.h"
#include "rebalance/move_check.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/search_plans.h"
#include "schedule/batch.h"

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

// In processor time, which other programs do not disturb.
template <class Work>
double SecondsOf(Work work) {
  const std::clock_t started = std::clock();
  work();
  return static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
}

// Does what the cluster would after an eviction. The old pod goes on terminating.
void Replace(Cluster& cluster, const Move& move, Pod replacement, NodeId node) {
  Pod evicted = cluster.pod(*cluster.FindPod(move.pod));
  replacement.meta.name += "-new";
  replacement.node_name = cluster.nodes().NameOf(node);
  replacement.status = evicted.status;
  evicted.meta.terminating = true;
  cluster.SetPod(std::move(evicted));
  cluster.SetPod(std::move(replacement));
}

// Plans on a copy, and then checks each move and carries it out, as the live rebalancer does.
// `check_vs_plan` compares the mean check with the plan's time for each move, and `last_vs_first` the last tenth of
// the checks with the first. `copy_ms` is how long the copy holds the engine's thread.
void CheckMoves(benchmark::State& state, LopsidedShape shape, PlanMode mode, bool with_duplicates) {
  const std::string text = fmt::format(
      "{{apiVersion: descheduler/v1alpha2, kind: DeschedulerPolicy, profiles: [{{pluginConfig: [{{name: "
      "LowNodeUtilization, args: {{thresholds: {{cpu: 30, memory: 30}}, targetThresholds: {{cpu: 74, memory: 74}}}}}}, "
      "{}], "
      "plugins: {{balance: {{enabled: [LowNodeUtilization, {}]}}}}}}]}}",
      with_duplicates ? "{name: RemoveDuplicates}, {name: DefaultEvictor, args: {minReplicas: 2}}" : "",
      with_duplicates ? "RemoveDuplicates" : "");
  const Policy policy = ReadPolicy(OpenMemory(text), "policy").value();
  const PlanOptions options{.mode = mode};
  for ([[maybe_unused]] auto iteration : state) {
    const std::unique_ptr<Engine> live = MakeEngine(MakeLopsidedCluster(shape));
    std::optional<EngineCopy> copy;
    state.counters["copy_ms"] = 1e3 * SecondsOf([&] { copy = live->Copy(); });
    const std::unique_ptr<Engine> planner = Engine::Make(std::move(*copy)).value();
    Plan plan;
    const double planning = SecondsOf([&] { plan = PlanRebalance(planner->scheduler(), policy, options).value(); });

    live->cluster().FindPod({});  // A live cluster has this index already.
    MoveCheck check(live->scheduler(), policy, options);
    for (const Move& move : plan.moves) check.CountUpcoming(move, 1);
    std::vector<double> checks;
    std::deque<std::string> terminating;
    double stood = 0;
    for (const Move& move : plan.moves) {
      MoveCheck::Verdict verdict;
      checks.push_back(SecondsOf([&] { verdict = check.Check(move).value(); }));
      check.CountUpcoming(move, -1);
      if (!verdict.node) continue;
      ++stood;
      check.OnEviction(move);
      Replace(live->cluster(), move, std::move(verdict.replacement.pod), *verdict.node);
      terminating.push_back(move.pod);
      for (constexpr size_t kLingering = 100; terminating.size() > kLingering; terminating.pop_front())
        live->cluster().RemovePod(*live->cluster().FindPod(terminating.front()));
    }
    const auto sum = [](std::span<const double> seconds) {
      return std::accumulate(seconds.begin(), seconds.end(), 0.0);
    };
    const auto moves = static_cast<double>(checks.size());
    state.SetIterationTime(sum(checks));
    state.counters["moves"] = moves;
    state.counters["stood"] = stood;
    state.counters["plan_us"] = 1e6 * planning / moves;
    state.counters["check_us"] = 1e6 * sum(checks) / moves;
    state.counters["check_vs_plan"] = sum(checks) / planning;
    state.counters["last_vs_first"] =
        sum(std::span(checks).last(checks.size() / 10)) / sum(std::span(checks).first(checks.size() / 10));
  }
}

// The most memory that the process has held since the last call, in kB.
double TakePeakMemory() {
  std::ifstream status("/proc/self/status");
  double peak = 0;
  for (std::string word; status >> word && peak == 0;) {
    if (word == "VmHWM:") status >> peak;
  }
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  return peak;
}

// `time_vs_limit` is by the wall clock, as the limit is. `memory_vs_schedule` compares the peak with that of scheduling
// the same cluster, and `freed_vs_policy` the nodes freed with those that HighNodeUtilization empties.
void Shrink(benchmark::State& state, LopsidedShape shape) {
  const Policy consolidation =
      ReadPolicy(
          OpenMemory("{apiVersion: descheduler/v1alpha2, kind: DeschedulerPolicy, profiles: [{pluginConfig: [{name: "
                     "HighNodeUtilization, args: {thresholds: {cpu: 30, memory: 30}}}], plugins: {balance: "
                     "{enabled: [HighNodeUtilization]}}}]}"),
          "policy")
          .value();
  const PlanOptions options{.mode = PlanMode::kSteered, .search = {.threads = std::thread::hardware_concurrency()}};
  for ([[maybe_unused]] auto iteration : state) {
    TakePeakMemory();
    TakePeakMemory();
    const std::unique_ptr<Engine> engine = MakeEngine(MakeLopsidedCluster(shape));
    SchedulePending(engine->scheduler());
    const double scheduling = TakePeakMemory();
    const Instant started = Clock::now();
    const Plan plan = PlanSearch(*engine, PolicyForSearch({}, ShrinkArgs()), options).value();
    const double seconds = Seconds(Clock::now() - started);
    state.SetIterationTime(seconds);
    state.counters["time_vs_limit"] = seconds / Seconds(ShrinkArgs().time_limit);
    state.counters["memory_vs_schedule"] = TakePeakMemory() / scheduling;
    state.counters["moves"] = static_cast<double>(plan.moves.size());
    state.counters["freed"] = plan.shrink->saving;
    state.counters["bound"] = plan.shrink->bound;
    const Plan greedy = PlanRebalance(engine->scheduler(), consolidation, options).value();
    const auto emptied = std::ranges::count(greedy.utilization.at(0).nodes, NodeClass::kEmpty,
                                            [](const UtilizationReport::Row& row) { return row.after.node_class; });
    state.counters["freed_vs_policy"] = plan.shrink->saving / static_cast<double>(emptied);
  }
}

void OnceByOwnClock(benchmark::internal::Benchmark* benchmark) {
  benchmark->Unit(benchmark::kMillisecond)->Iterations(1)->UseManualTime();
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
BENCHMARK_CAPTURE(Shrink, steered_5000, kFiveThousandNodes)->Apply(OnceByOwnClock);
BENCHMARK_CAPTURE(CheckMoves, predicted_5000, kFiveThousandNodes, PlanMode::kPredicted, false)->Apply(OnceByOwnClock);
BENCHMARK_CAPTURE(CheckMoves, steered_5000, kFiveThousandNodes, PlanMode::kSteered, false)->Apply(OnceByOwnClock);
BENCHMARK_CAPTURE(CheckMoves, predicted_duplicates_5000, kFiveThousandNodes, PlanMode::kPredicted, true)
    ->Apply(OnceByOwnClock);
BENCHMARK_CAPTURE(CheckMoves, steered_duplicates_5000, kFiveThousandNodes, PlanMode::kSteered, true)
    ->Apply(OnceByOwnClock);

}  // namespace
}  // namespace stowage::bench
