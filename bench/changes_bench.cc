// What a change to a large, busy cluster adds to the next decision.

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>

#include "bench/clusters.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

constexpr int kApps = 5000;
constexpr int kRounds = 20;
constexpr int kStepsPerRound = 64;  // So that each round of joining nodes lengthens the masks once.

// 5,000 nodes with 25 images each, on which Stowage has placed 150,000 pods, so that every index is in use.
std::unique_ptr<Engine> MakeBusyEngine(Rules rules) {
  Snapshot snapshot = MakeCluster(
      {.running_per_node = 0, .pending = 30 * kApps, .replicas_per_app = 30, .rules = rules, .replica_sets = true});
  for (size_t i = 0; i < snapshot.nodes.size(); ++i) {
    for (size_t image = 0; image < 25; ++image)
      snapshot.nodes[i].images.push_back({fmt::format("registry.example/app-{}:1", (i + 37 * image) % 1000), 1 << 28});
  }
  std::unique_ptr<Engine> engine = MakeEngine(std::move(snapshot));
  SchedulePending(engine->scheduler());
  return engine;
}

// Times changes, each followed by the decision on one more replica of the next app.
class DecisionTimer {
 public:
  DecisionTimer(Engine& engine, Rules rules) : engine_(engine) {
    for (int app = 0; app < kApps; app += 50)
      pods_.push_back(engine.cluster().AddUnlistedPod(MakeAppPod(app, 100 + app, 256, rules)));
    Time([](int /*step*/) {}, static_cast<int>(pods_.size()));
  }

  double Time(const std::function<void(int step)>& change, int steps = kStepsPerRound) {
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < steps; ++step) {
      change(step);
      const PodId pod = pods_[next_++ % pods_.size()];
      Decision decision = engine_.scheduler().Decide(pod);
      Trial trial(engine_.cluster());
      if (decision.kind == Decision::Kind::kFits) trial.Place(pod, decision.node, std::move(decision.allocation));
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  Engine& engine_;
  std::vector<PodId> pods_;
  size_t next_ = 0;
};

// Each kind of change takes turns with heartbeats, so that the ratios hold on a machine whose speed drifts.
void ChangeAndDecide(benchmark::State& state, Rules rules) {
  const std::unique_ptr<Engine> engine = MakeBusyEngine(rules);
  Cluster& cluster = engine->cluster();
  DecisionTimer timer(*engine, rules);
  using MakeObject = std::function<Object(Node node, const std::string& name)>;
  const std::pair<const char*, MakeObject> kinds[] = {
      {"heartbeat", [](Node node, const std::string& /*name*/) { return node; }},
      {"join",
       [](Node node, const std::string& name) {
         node.meta.name = name;
         node.meta.labels = node.meta.labels.With(kHostnameLabel, name);
         return node;
       }},
      {"relabel",
       [](Node node, const std::string& name) {
         node.meta.labels = node.meta.labels.With("example.com/checked", name);
         return node;
       }},
      {"namespace", [](const Node& /*node*/, const std::string& name) { return Namespace{{.name = name}}; }},
      {"service", [](const Node& /*node*/,
                     const std::string& name) { return Service{{.ns = "default", .name = name}, {{"app", name}}}; }},
  };
  std::vector<double> seconds(std::size(kinds));
  size_t made = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (size_t kind = 0; kind < std::size(kinds); ++kind) {
      std::vector<Object> objects;
      for (; objects.size() < kStepsPerRound; ++made)
        objects.push_back(
            kinds[kind].second(cluster.nodes()[IdAt<NodeId>(made * 7 % 5000)], fmt::format("new-{}", made)));
      seconds[kind] += timer.Time([&](int step) { cluster.Apply(std::move(objects[step])); });
    }
  }
  state.counters["heartbeat us"] = 1e6 * seconds[0] / (kRounds * kStepsPerRound);
  for (size_t kind = 1; kind < std::size(kinds); ++kind)
    state.counters[fmt::format("{}/heartbeat", kinds[kind].first)] = seconds[kind] / seconds[0];
}

BENCHMARK_CAPTURE(ChangeAndDecide, default_spread, Rules::kNone)->Unit(benchmark::kMillisecond)->Iterations(kRounds);
BENCHMARK_CAPTURE(ChangeAndDecide, spread, Rules::kSpread)->Unit(benchmark::kMillisecond)->Iterations(kRounds);
BENCHMARK_CAPTURE(ChangeAndDecide, affinity, Rules::kAffinity)->Unit(benchmark::kMillisecond)->Iterations(kRounds);

// 1,000 pods of higher priority, each of another app and nominated to another node.
void DecideAmongNominees(benchmark::State& state, Rules rules) {
  constexpr int kDecisions = 2000;
  const std::unique_ptr<Engine> engine = MakeBusyEngine(rules);
  Cluster& cluster = engine->cluster();
  DecisionTimer timer(*engine, rules);
  std::vector<PodId> nominees;
  for (int app = 0; app < kApps; app += 5) {
    Pod pod = MakeAppPod(app, 2000, 4096, rules);
    PodSpec spec = *pod.spec;
    spec.priority = 1000;
    pod.spec = std::move(spec);
    nominees.push_back(cluster.AddUnlistedPod(std::move(pod)));
  }
  double without = 0;
  double with = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (const PodId pod : nominees) cluster.Nominate(pod, std::nullopt);
    without += timer.Time([](int /*step*/) {}, kDecisions);
    for (size_t i = 0; i < nominees.size(); ++i) cluster.Nominate(nominees[i], IdAt<NodeId>(5 * i));
    with += timer.Time([](int /*step*/) {}, kDecisions);
  }
  state.counters["decision us"] = 1e6 * without / (kRounds * kDecisions);
  state.counters["with/without"] = with / without;
}

BENCHMARK_CAPTURE(DecideAmongNominees, default_spread, Rules::kNone)
    ->Unit(benchmark::kMillisecond)
    ->Iterations(kRounds);
BENCHMARK_CAPTURE(DecideAmongNominees, spread, Rules::kSpread)->Unit(benchmark::kMillisecond)->Iterations(kRounds);
BENCHMARK_CAPTURE(DecideAmongNominees, affinity, Rules::kAffinity)->Unit(benchmark::kMillisecond)->Iterations(kRounds);

}  // namespace
}  // namespace stowage::bench
