// Decisions for pods with ResourceClaims, on fleets of two sizes, with the caches and without.

#include <benchmark/benchmark.h>

#include "bench/clusters.h"
#include "dra/devices.h"
#include "schedule/batch.h"

namespace stowage::bench {
namespace {

constexpr std::string_view kPcieRoot = "resource.kubernetes.io/pcieRoot";

dra::ResourceSlice EightGpusOn(const std::string& node, int model) {
  using Type = dra::Attribute::Type;
  dra::ResourceSlice slice{.meta = {.name = node}, .driver = "gpu.io", .pool = node, .reach = {.node_name = node}};
  for (int i = 0; i < 8; ++i) {
    slice.devices.push_back({.name = fmt::format("gpu-{}", i),
                             .attributes = {{"model", Type::kInt, std::to_string(model)},
                                            {"uuid", Type::kString, fmt::format("{}-{}", node, i)},
                                            {std::string(kPcieRoot), Type::kInt, std::to_string(i / 2)}}});
  }
  return slice;
}

// Two pods for each node, from twelve templates. Those for a pair want it under one PCIe root.
Snapshot MakeClaimFleet(int nodes) {
  constexpr int kTemplates = 12;
  Snapshot snapshot;
  snapshot.objects.Set(dra::DeviceClass{.meta = {.name = "gpu"}, .selectors = {"device.driver == 'gpu.io'"}});
  for (int i = 0; i < nodes; ++i)
    snapshot.objects.Set(EightGpusOn(snapshot.nodes.emplace_back(MakeNode(i, 96, 768)).meta.name, i % 4));
  std::vector<Pod> templates;
  for (int i = 0; i < kTemplates; ++i) {
    const DeviceChoice choice{.name = "gpus",
                              .device_class = "gpu",
                              .selectors = {fmt::format("device.attributes['gpu.io'].model != {}", i % 4)},
                              .count = 1 << (i % 3)};
    ResourceClaimSpec claim{.requests = {{.choices = {choice}}}};
    if (choice.count == 2) claim.constraints = {{.attribute = std::string(kPcieRoot)}};
    Pod& pod = templates.emplace_back(MakeAppPod(i, 4000, 16'384));
    const std::string name = fmt::format("gpus-{}", i);
    snapshot.objects.Set(ResourceClaimTemplate{{.ns = pod.meta.ns, .name = name}, std::move(claim)});
    PodSpec spec = *pod.spec;
    spec.resource_claims = {{PodResourceClaim::Source::kTemplate, "gpus", name}};
    pod.spec = std::move(spec);
  }
  for (int i = 0; i < 2 * nodes; ++i)
    snapshot.pods.emplace_back(templates[i % kTemplates]).meta.name = fmt::format("pod-{}", i);
  return snapshot;
}

void AllocateClaims(benchmark::State& state, std::string_view preset, FastPaths fast_paths) {
  const auto nodes = static_cast<int>(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::unique_ptr<Engine> engine = MakeEngine(MakeClaimFleet(nodes), Preset(preset), {.fast_paths = fast_paths});
    state.ResumeTiming();
    const size_t placed = SchedulePending(engine->scheduler()).placements.size();
    state.PauseTiming();
    state.counters["placed"] = static_cast<double>(placed);
    engine.reset();
    state.ResumeTiming();
  }
  state.counters["pods/s"] = benchmark::Counter(2.0 * nodes, benchmark::Counter::kIsIterationInvariantRate);
}

BENCHMARK_CAPTURE(AllocateClaims, default, "default", FastPaths())->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(AllocateClaims, gpu_packing, "gpu-packing", FastPaths())->Arg(500)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(AllocateClaims, plain, "default", FastPaths::Plain())->Arg(500)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace stowage::bench
