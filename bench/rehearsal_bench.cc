// Each of these reads one dump and then does a command's work, so that their times compare as the commands' do.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "bench/clusters.h"
#include "controllers/snapshot_builder.h"
#include "rehearsal/check.h"
#include "rehearsal/drill.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

constexpr int kDrilledNodes = 5000;
constexpr int kLargeReplicas = 1000;

// What most charts ask for: even over the zones, and never two on one host.
std::string HighlyAvailableSpec(std::string_view app, int version) {
  return fmt::format(
      R"("containers":[{{"name":"main","image":"app:{1}","resources":{{"requests":{{"cpu":"500m","memory":"1Gi"}}}}}}],)"
      R"("topologySpreadConstraints":[{{"maxSkew":1,"topologyKey":"topology.kubernetes.io/zone",)"
      R"("whenUnsatisfiable":"DoNotSchedule","labelSelector":{0}}},{{"maxSkew":1,"topologyKey":"kubernetes.io/hostname",)"
      R"("whenUnsatisfiable":"ScheduleAnyway","labelSelector":{0}}}],"affinity":{{"podAntiAffinity":{{)"
      R"("requiredDuringSchedulingIgnoredDuringExecution":[{{"topologyKey":"kubernetes.io/hostname","labelSelector":{0}}}]}}}})",
      fmt::format(R"({{"matchLabels":{{"app":"{}"}}}})", app), version);
}

std::string WorkloadJson(std::string_view kind, std::string_view app, int replicas, int version,
                         std::string_view metadata) {
  return fmt::format(
      R"({{"kind":"{0}","metadata":{{"name":"{1}"{2}}},"spec":{{"replicas":{3},"selector":{{"matchLabels":{{"app":"{1}"}}}},)"
      R"("template":{{"metadata":{{"labels":{{"app":"{1}"}}}},"spec":{{{4}}}}}}}}})"
      "\n",
      kind, app, metadata, replicas, HighlyAvailableSpec(app, version));
}

// Its pods are on consecutive nodes, which are in the zones by turns. One in ten is pending.
void WriteDeployment(const std::string& app, int replicas, int first_node, std::string& dump) {
  const auto owned_by = [&](std::string_view kind) {
    return fmt::format(R"(,"uid":"u","ownerReferences":[{{"kind":"{}","name":"{}","controller":true}}])", kind, app);
  };
  dump += WorkloadJson("Deployment", app, replicas, 1, R"(,"uid":"u")");
  dump += WorkloadJson("ReplicaSet", app, replicas, 1, owned_by("Deployment"));
  dump += fmt::format(
      R"({{"kind":"PodDisruptionBudget","metadata":{{"name":"{0}","uid":"u"}},"status":{{"disruptionsAllowed":1}},)"
      R"("spec":{{"maxUnavailable":1,"selector":{{"matchLabels":{{"app":"{0}"}}}}}}}})"
      "\n",
      app);
  const std::string spec = HighlyAvailableSpec(app, 1);
  for (int i = 0; i < replicas; ++i) {
    const bool runs = i < replicas - replicas / 10;
    dump += fmt::format(
        R"({{"kind":"Pod","metadata":{{"name":"{0}-{1}","labels":{{"app":"{0}"}}{2}}},"spec":{{"nodeName":"{3}",{4}}},)"
        R"("status":{{"phase":"{5}","conditions":[{{"type":"Ready","status":"{6}"}}]}}}})"
        "\n",
        app, i, owned_by("ReplicaSet"), runs ? fmt::format("node-{}", first_node + i) : "", spec,
        runs ? "Running" : "Pending", runs ? "True" : "False");
  }
}

// 5,000 nodes, 10,000 Deployments of 15 replicas, and one of 1,000.
const std::string& DeploymentsDump() {
  static const std::string kDump = [] {
    constexpr int kReplicas = 15;
    std::mt19937_64 random(1);
    std::string dump;
    for (int i = 0; i < kDrilledNodes; ++i) {
      dump += fmt::format(
          R"({{"kind":"Node","metadata":{{"name":"node-{0}","uid":"u","labels":{{"kubernetes.io/hostname":"node-{0}",)"
          R"("topology.kubernetes.io/zone":"zone-{1}"}}}},"status":{{"allocatable":{{"cpu":"32","memory":"128Gi","pods":"110"}}}}}})"
          "\n",
          i, i % 3);
    }
    for (int app = 0; app < 2 * kDrilledNodes; ++app)
      WriteDeployment(fmt::format("app-{}", app), kReplicas, static_cast<int>(random() % (kDrilledNodes - kReplicas)),
                      dump);
    WriteDeployment("large", kLargeReplicas, 0, dump);
    return dump;
  }();
  return kDump;
}

template <class Work>
void OnDeployments(benchmark::State& state, Work work) {
  const std::string& dump = DeploymentsDump();
  for ([[maybe_unused]] auto iteration : state) {
    SnapshotBuilder builder(DefaultSchema());
    if (!builder.AddStream(OpenMemory(dump), "dump")) std::abort();
    std::unique_ptr<Engine> engine = MakeEngine(std::move(builder).Finish().value().snapshot);
    work(engine->scheduler());
    state.PauseTiming();
    engine.reset();
    state.ResumeTiming();
  }
}

void DeploymentsSchedule(benchmark::State& state) {
  OnDeployments(state, [&](Scheduler& scheduler) {
    state.counters["placed"] = static_cast<double>(SchedulePending(scheduler).placements.size());
  });
}
BENCHMARK(DeploymentsSchedule)->Unit(benchmark::kMillisecond);

void DeploymentsDrillEachNode(benchmark::State& state) {
  OnDeployments(state, [&](Scheduler& scheduler) {
    Baseline baseline(scheduler, Time());
    const auto results = RunDrills(baseline, DrillsForEach(scheduler.cluster(), Drill::Kind::kOutage, "node").value());
    state.counters["drills"] = static_cast<double>(results.size());
    state.counters["stuck"] = static_cast<double>(std::ranges::count_if(results, &DrillResult::IsStuck));
  });
}
BENCHMARK(DeploymentsDrillEachNode)->Unit(benchmark::kMillisecond);

void DeploymentsCheckRollout(benchmark::State& state) {
  const std::string manifest = WorkloadJson("Deployment", "large", kLargeReplicas, 2, "");
  const Release release = ReadRelease(OpenMemory(manifest), "release", DefaultSchema()).value();
  OnDeployments(state, [&](Scheduler& scheduler) {
    Baseline baseline(scheduler, Time());
    state.counters["updated"] = CheckRelease(baseline, release).workloads[0].updated;
  });
}
BENCHMARK(DeploymentsCheckRollout)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stowage::bench
