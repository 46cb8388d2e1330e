#include "bench/clusters.h"

#include <cstdlib>

#include "bench/awkward_shapes.h"
#include "controllers/snapshot_builder.h"

namespace stowage::bench {
namespace {

template <class T>
T OrExit(Result<T> result) {
  if (!result) {
    fmt::print(stderr, "{}\n", result.error().message);
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

Snapshot DecodeOne(const std::string& json) {
  SnapshotBuilder builder(DefaultSchema());
  OrExit(builder.AddStream(OpenMemory(json), "shape"));
  return OrExit(std::move(builder).Finish()).snapshot;
}

Snapshot DecodeWritten(const std::function<void(const ObjectWriter&)>& generate) {
  SnapshotBuilder builder(DefaultSchema());
  std::string batch;  // The whole text would count toward a benchmark's peak memory.
  const auto flush = [&] {
    if (!batch.empty()) OrExit(builder.AddStream(OpenMemory(batch), "shape"));
    batch.clear();
  };
  generate([&](std::string_view object) {
    if (batch.append(object).size() > 1 << 20) flush();
  });
  flush();
  return OrExit(std::move(builder).Finish()).snapshot;
}

}  // namespace

Node MakeNode(int number, int64_t cores, int64_t memory_gib) {
  return DecodeOne(NodeJson(number, cores, memory_gib)).nodes[0];
}

Pod MakeAppPod(int app, int64_t millicores, int64_t memory_mib, Rules rules) {
  return DecodeOne(AppPodJson(app, millicores, memory_mib, rules)).pods[0];
}

Workload MakeReplicaSet(const Pod& app_pod) {
  const OwnerReference& owner = app_pod.meta.owners[0];
  return {.meta = {.ns = app_pod.meta.ns, .name = owner.name, .uid = owner.uid},
          .kind = owner.kind,
          .selector = Selector::Of(app_pod.meta.labels),
          .pod_template = app_pod};
}

Snapshot MakeCluster(const ClusterShape& shape) {
  return DecodeWritten([&](const ObjectWriter& write) { WriteShape(shape, write); });
}

Snapshot MakeAwkwardCluster(std::string_view name, int nodes) {
  return DecodeWritten([&](const ObjectWriter& write) { WriteAwkwardShape(name, nodes, 30 * nodes, write); });
}

SchedulerConfig Preset(std::string_view name) { return OrExit(PresetConfig(name)); }

std::unique_ptr<Engine> MakeEngine(Snapshot snapshot, const SchedulerConfig& config, const EngineOptions& options) {
  return OrExit(Engine::Make(std::move(snapshot), config, options));
}

}  // namespace stowage::bench
