#include "bench/shapes.h"

#include <fmt/core.h>

#include <random>
#include <vector>

namespace stowage::bench {
namespace {

struct AppShape {
  int number = 0;
  int64_t millicores = 0;
  int64_t memory_mib = 0;
  Rules rules = Rules::kNone;
};

std::string_view DiskOf(int number) { return number % 2 == 0 ? "ssd" : "hdd"; }
std::string LabelsOf(const AppShape& app) { return fmt::format(R"({{"app":"app-{}"}})", app.number); }

std::string ByHost(std::string_view labels) {
  return fmt::format(R"("topologyKey":"kubernetes.io/hostname","labelSelector":{{"matchLabels":{}}})", labels);
}

std::string ByZone(std::string_view labels) {
  return fmt::format(R"("topologyKey":"topology.kubernetes.io/zone","labelSelector":{{"matchLabels":{}}})", labels);
}

// Members of a pod's spec, each with its comma.
std::string RulesOf(const AppShape& app) {
  if (app.rules == Rules::kSpread) return SpreadJson(LabelsOf(app));
  if (app.rules == Rules::kAffinity) {
    return fmt::format(R"("nodeSelector":{{"disk":"{}"}},"affinity":{{)"
                       R"("podAntiAffinity":{{"requiredDuringSchedulingIgnoredDuringExecution":[{{{}}}]}},)"
                       R"("podAffinity":{{"preferredDuringSchedulingIgnoredDuringExecution":)"
                       R"([{{"weight":50,"podAffinityTerm":{{{}}}}}]}}}},)",
                       DiskOf(app.number), ByHost(LabelsOf(app)), ByZone(LabelsOf(app)));
  }
  return "";
}

std::string SpecOf(const AppShape& app, std::string_view node = "") {
  return fmt::format(
      R"({{{}"nodeName":"{}","priority":0,"containers":[{{"name":"main",)"
      R"("image":"registry.example/app-{}","resources":{{"requests":{{"cpu":"{}m","memory":"{}Mi"}}}}}}]}})",
      RulesOf(app), node, app.number, app.millicores, app.memory_mib);
}

std::string PodJson(std::string_view name, const AppShape& app, std::string_view node = "") {
  return fmt::format(R"({{"apiVersion":"v1","kind":"Pod","metadata":{{"namespace":"default","name":"{0}","uid":"{0}",)"
                     R"("labels":{1},"ownerReferences":[{{"apiVersion":"apps/v1","kind":"ReplicaSet",)"
                     R"("name":"app-{2}","uid":"app-{2}","controller":true}}]}},"spec":{3}}})",
                     name, LabelsOf(app), app.number, SpecOf(app, node));
}

std::string ReplicaSetJson(const AppShape& app, int replicas) {
  return fmt::format(R"({{"apiVersion":"apps/v1","kind":"ReplicaSet",)"
                     R"("metadata":{{"namespace":"default","name":"app-{0}","uid":"app-{0}"}},"spec":{{"replicas":{1},)"
                     R"("selector":{{"matchLabels":{2}}},"template":{{"metadata":{{"labels":{2}}},"spec":{3}}}}}}})",
                     app.number, replicas, LabelsOf(app), SpecOf(app));
}

}  // namespace

std::optional<ClusterShape> FindShape(std::string_view name) {
  if (name == "basic") return ClusterShape{};
  if (name == "unique") return ClusterShape{.replicas_per_app = 1};
  if (name == "spread") return ClusterShape{.rules = Rules::kSpread};
  if (name == "affinity") return ClusterShape{.rules = Rules::kAffinity};
  return std::nullopt;
}

std::string NodeNameOf(int number) { return fmt::format("node-{:05}", number); }

std::string SpreadJson(std::string_view labels) {
  return fmt::format(R"("topologySpreadConstraints":[{{{},"maxSkew":1,"whenUnsatisfiable":"DoNotSchedule"}},)"
                     R"({{{},"maxSkew":1,"whenUnsatisfiable":"ScheduleAnyway"}}],)",
                     ByZone(labels), ByHost(labels));
}

std::string NodeJson(int number, int64_t cores, int64_t memory_gib, int gpus) {
  const std::string cards =
      gpus > 0 ? fmt::format(R"("nvidia.com/gpu":"{0}","koordinator.sh/gpu":"{0}00",)", gpus) : "";
  return fmt::format(
      R"({{"apiVersion":"v1","kind":"Node","metadata":{{"name":"{0}","labels":{{)"
      R"("kubernetes.io/hostname":"{0}","topology.kubernetes.io/zone":"zone-{1}","disk":"{2}"}}}},)"
      R"("status":{{"capacity":{3},"allocatable":{3},"conditions":[{{"type":"Ready","status":"True"}}]}}}})",
      NodeNameOf(number), number % 3, DiskOf(number),
      fmt::format(R"({{{}"cpu":"{}","memory":"{}Gi","pods":"110"}})", cards, cores, memory_gib));
}

std::string AppPodJson(int app, int64_t millicores, int64_t memory_mib, Rules rules) {
  return PodJson(fmt::format("app-{}", app), {app, millicores, memory_mib, rules});
}

void WriteShape(const ClusterShape& shape, const ObjectWriter& write) {
  std::mt19937_64 random(shape.seed);
  const auto between = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  };
  const int app_count = (shape.pending + shape.replicas_per_app - 1) / shape.replicas_per_app;
  for (int number = 0; number < shape.nodes; ++number) {
    const int64_t cores = int64_t{16} << between(0, 2);
    write(NodeJson(number, cores, cores << between(1, 3)));
    for (int i = 0; i < shape.running_per_node; ++i) {
      const int64_t memory_mib = between(100, 16000) / shape.running_per_node;
      const AppShape running{app_count, between(100, 8000) / shape.running_per_node, memory_mib};
      write(PodJson(fmt::format("running-{}-{}", number, i), running, NodeNameOf(number)));
    }
  }
  std::vector<AppShape> apps;
  for (int number = 0; number < app_count; ++number) {
    const int64_t memory_mib = between(128, 4096);
    apps.push_back({number, between(100, 1500), memory_mib, shape.rules});
    if (shape.replica_sets) write(ReplicaSetJson(apps.back(), shape.replicas_per_app));
  }
  for (int i = 0; i < shape.pending; ++i) write(PodJson(fmt::format("pod-{:06}", i), apps[i % app_count]));
}

}  // namespace stowage::bench
