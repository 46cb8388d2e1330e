#pragma once

#include <memory>
#include <string>

#include "bench/shapes.h"
#include "schedule/engine.h"

// Seeded clusters for the benchmarks, decoded from the shapes that race.py uses too.
namespace stowage::bench {

Snapshot MakeCluster(const ClusterShape& shape);
// With 30 pods to a node.
Snapshot MakeAwkwardCluster(std::string_view name, int nodes);

Node MakeNode(int number, int64_t cores, int64_t memory_gib);
// A pending pod with the label app=app-<number>, owned by the ReplicaSet of that name.
Pod MakeAppPod(int app, int64_t millicores, int64_t memory_mib, Rules rules = Rules::kNone);
Workload MakeReplicaSet(const Pod& app_pod);

// Both end the program on an error.
SchedulerConfig Preset(std::string_view name = "default");
std::unique_ptr<Engine> MakeEngine(Snapshot snapshot, const SchedulerConfig& config = Preset(),
                                   const EngineOptions& options = {});

}  // namespace stowage::bench
