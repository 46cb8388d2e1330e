// The text goes under every annotation that holds JSON, on a node, a running pod and a pending pod in turn.
// Whatever it is, each pending pod must still get an answer.

#include "controllers/snapshot_builder.h"
#include "fuzz/harness.h"
#include "plugins/cpus/annotations.h"
#include "plugins/cpus/node_topology.h"
#include "plugins/default_registry.h"
#include "plugins/devices/gpus/node_devices.h"
#include "plugins/devices/groups/device_info.h"
#include "schedule/batch.h"
#include "schedule/engine.h"

namespace {

using namespace stowage;

constexpr std::string_view kKeys[] = {kDeviceInfoAnnotation,      kCpuManagerPolicyAnnotation,
                                      kCpuTopologyAnnotation,     kPodCpuAllocsAnnotation,
                                      kDeviceAllocatedAnnotation, kResourceStatusAnnotation,
                                      kCpuPiecesAnnotation,       kCpusAnnotation,
                                      kNodeReservationAnnotation, "gang.scheduling.koordinator.sh/groups"};

constexpr std::string_view kCluster = R"(
kind: List
items:
- kind: Node
  metadata: {name: n, annotations: {KubeDevice/DeviceInfo: '{"allocatable": {"resource/group/gpu/0/cards": 1, "resource/group/gpu/1/cards": 1}}'}}
  status: {allocatable: {cpu: 8, memory: 8Gi, pods: 9, nvidia.com/gpu: 2}}
- kind: Pod
  metadata: {name: running}
  spec: {nodeName: n, containers: [{name: c, resources: {limits: {cpu: 1, memory: 1Gi, koordinator.sh/gpu: 50}}}]}
- kind: Pod
  metadata: {name: pinned, labels: {koordinator.sh/qosClass: LSR}}
  spec: {containers: [{name: c, resources: {limits: {cpu: 2, memory: 1Gi, koordinator.sh/gpu: 30}}}]}
- kind: Pod
  metadata: {name: whole, labels: {pod-group.scheduling.sigs.k8s.io: g, pod-group.scheduling.sigs.k8s.io/min-available: '1'}}
  spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}
)";

Snapshot BaseCluster() {
  SnapshotBuilder builder(DefaultSchema());
  Require(builder.AddStream(OpenMemory(kCluster), "cluster").has_value());
  return std::move(builder).Finish().value().snapshot;
}

}  // namespace

void Fuzz(std::string_view text) {
  static const Snapshot base = BaseCluster();
  static const SchedulerConfig config = PresetConfig("default").value();
  Labels annotations;
  for (const std::string_view key : kKeys) annotations = annotations.With(key, text);
  for (int holder = 0; holder < 4; ++holder) {
    Snapshot snapshot = base;
    if (holder == 0) snapshot.objects.Set(NodeTopology{.meta = {.name = "n", .annotations = annotations}});
    if (holder == 1) snapshot.nodes[0].meta.annotations = annotations;
    if (holder > 1) snapshot.pods[holder - 2].meta.annotations = annotations;
    const BatchResult result = SchedulePending(Engine::Make(std::move(snapshot), config).value()->scheduler());
    Require(result.placements.size() + result.unschedulable.size() + result.skipped.size() == 2);
  }
}
