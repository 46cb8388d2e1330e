#pragma once

#include <memory>
#include <string>

#include "schedule/engine.h"

// Seeded clusters for the benchmarks, made as model values so that set-up is quick.
namespace stowage::bench {

// What the pods of an app ask for besides CPU and memory.
enum class Rules { kNone, kSpread, kAffinity };

struct ClusterShape {
  int nodes = 5000;
  int running_per_node = 1;
  int pending = 10000;
  int replicas_per_app = 100;
  Rules rules = Rules::kNone;
  bool replica_sets = false;  // With them, pods get the default spreading.
  uint64_t seed = 1;
};

// Nodes of mixed sizes in three zones. Apps take turns, so that two pending pods in a row are never alike.
Snapshot MakeCluster(const ClusterShape& shape);

Node MakeNode(int number, int64_t cores, int64_t memory_gib);
// A pending pod with the label app=app-<number>, owned by the ReplicaSet of that name.
Pod MakeAppPod(int app, int64_t millicores, int64_t memory_mib, Rules rules = Rules::kNone);
Workload MakeReplicaSet(const Pod& app_pod);

// Both end the program on an error.
SchedulerConfig Preset(std::string_view name = "default");
std::unique_ptr<Engine> MakeEngine(Snapshot snapshot, const SchedulerConfig& config = Preset(),
                                   const EngineOptions& options = {});

}  // namespace stowage::bench
