#include "bench/clusters.h"

#include <cstdlib>
#include <random>

namespace stowage::bench {
namespace {

template <class T>
T OrExit(Result<T> result) {
  if (result) return std::move(*result);
  fmt::print(stderr, "{}\n", result.error().message);
  std::exit(1);
}

void AddRules(Rules rules, const Labels& labels, int app, PodSpec& spec) {
  const std::string host(kHostnameLabel);
  const std::string zone(kZoneLabel);
  const Selector own = Selector::Of(labels);
  if (rules == Rules::kSpread) {
    spec.spread = {{.topology_key = zone, .selector = own}, {.topology_key = host, .hard = false, .selector = own}};
  }
  if (rules == Rules::kAffinity) {
    spec.node_constraints = NodeConstraints{.selector = Selector::Of({{"disk", app % 2 == 0 ? "ssd" : "hdd"}})};
    spec.affinity = {{AffinityTerm::Kind::kRequiredAnti, {own, {"default"}}, host},
                     {AffinityTerm::Kind::kPreferred, {own, {"default"}}, zone, 50}};
  }
}

}  // namespace

Node MakeNode(int number, int64_t cores, int64_t memory_gib) {
  Node node{.meta = {.name = fmt::format("node-{:05}", number)}};
  node.meta.labels = {{std::string(kHostnameLabel), node.meta.name},
                      {std::string(kZoneLabel), fmt::format("zone-{}", number % 3)},
                      {"disk", number % 2 == 0 ? "ssd" : "hdd"}};
  node.allocatable[kCpu] = Quantity::FromUnits(cores);
  node.allocatable[kMemory] = Quantity::FromUnits(memory_gib << 30);
  node.allocatable[kPods] = Quantity::FromUnits(110);
  return node;
}

Pod MakeAppPod(int app, int64_t millicores, int64_t memory_mib, Rules rules) {
  const std::string name = fmt::format("app-{}", app);
  Pod pod{
      .meta = {.ns = "default", .name = name, .labels = {{"app", name}}, .owners = {{"ReplicaSet", name, name, true}}}};
  PodSpec spec{.priority = 0, .containers = {{.name = "main", .image = "registry.example/" + name}}};
  spec.containers[0].requests[kCpu] = Quantity::FromMillis(millicores);
  spec.containers[0].requests[kMemory] = Quantity::FromUnits(memory_mib << 20);
  AddRules(rules, pod.meta.labels, app, spec);
  pod.spec = std::move(spec);
  return pod;
}

Workload MakeReplicaSet(const Pod& app_pod) {
  const OwnerReference& owner = app_pod.meta.owners[0];
  return {.meta = {.ns = app_pod.meta.ns, .name = owner.name, .uid = owner.uid},
          .kind = owner.kind,
          .selector = Selector::Of(app_pod.meta.labels),
          .pod_template = app_pod};
}

Snapshot MakeCluster(const ClusterShape& shape) {
  std::mt19937_64 random(shape.seed);
  const auto between = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  };
  Snapshot snapshot;
  const int apps = (shape.pending + shape.replicas_per_app - 1) / shape.replicas_per_app;
  for (int number = 0; number < shape.nodes; ++number) {
    const int64_t cores = int64_t{16} << between(0, 2);
    snapshot.nodes.push_back(MakeNode(number, cores, cores << between(1, 3)));
    for (int i = 0; i < shape.running_per_node; ++i) {
      Pod& pod = snapshot.pods.emplace_back(
          MakeAppPod(apps, between(100, 8000) / shape.running_per_node, between(100, 16000) / shape.running_per_node));
      pod.meta.name = fmt::format("running-{}-{}", number, i);
      pod.node_name = snapshot.nodes.back().meta.name;
    }
  }
  std::vector<Pod> templates;
  for (int app = 0; app < apps; ++app) {
    templates.push_back(MakeAppPod(app, between(100, 1500), between(128, 4096), shape.rules));
    if (shape.replica_sets) snapshot.objects.Set(MakeReplicaSet(templates.back()));
  }
  for (int i = 0; i < shape.pending; ++i)
    snapshot.pods.emplace_back(templates[i % apps]).meta.name = fmt::format("pod-{:06}", i);
  return snapshot;
}

SchedulerConfig Preset(std::string_view name) { return OrExit(PresetConfig(name)); }

std::unique_ptr<Engine> MakeEngine(Snapshot snapshot, const SchedulerConfig& config, const EngineOptions& options) {
  return OrExit(Engine::Make(std::move(snapshot), config, options));
}

}  // namespace stowage::bench
