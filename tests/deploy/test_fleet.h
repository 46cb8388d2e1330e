#pragma once

#include "deploy/pinning.h"
#include "deploy/replicas.h"
#include "support/test_cluster.h"

namespace stowage::test {

// A cluster and workloads, loaded as the commands load them.
struct TestFleet {
  std::unique_ptr<Engine> engine;
  std::vector<Replicas> workloads;

  TestFleet(const std::string& cluster_text, const std::string& workload_text, const PinningOptions& pinning = {},
            EngineOptions options = {}) {
    SnapshotBuilder builder(DefaultSchema());
    Names warnings;
    Unwrap(builder.AddStream(OpenMemory(cluster_text), "cluster"));
    std::vector<WorkloadTemplate> templates =
        Unwrap(ReadWorkloadTemplates(OpenMemory(workload_text), "workload", builder, warnings));
    Snapshot snapshot = Unwrap(std::move(builder).Finish()).snapshot;
    for (WorkloadTemplate& each : templates) Unwrap(AdmitWorkloadTemplate(each, snapshot));
    Unwrap(pinning.ApplyTo(options.registry));
    engine = Unwrap(Engine::Make(std::move(snapshot), Unwrap(PresetConfig("default")), options));

    for (WorkloadTemplate& each : templates) {
      Unwrap(pinning.ApplyTo(each, *engine));
      workloads.push_back(Unwrap(Replicas::Of(std::move(each), engine->scheduler())));
    }
  }

  Cluster& cluster() const { return engine->cluster(); }
};

// Its pods have the label app=<name>.
inline std::string MakeWorkload(std::string_view kind, std::string_view name, int replicas, std::string_view requests,
                                std::string_view pod_spec = "", std::string_view spec = "") {
  return MakeObject(
      kind, name,
      fmt::format("spec: {{replicas: {}, template: {{metadata: {{labels: {{app: {}}}}}, spec: {{containers: "
                  "[{{name: main, resources: {{requests: {{{}}}}}}}], {}}}}}, {}}}",
                  replicas, name, requests, pod_spec, spec));
}

inline constexpr std::string_view kWebSpreadByZone =
    "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, "
    "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
inline constexpr std::string_view kWebApartByHost =
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
    "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";
inline constexpr std::string_view kDataClaimTemplate =
    "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], "
    "resources: {requests: {storage: 1Gi}}}}]";

}  // namespace stowage::test
