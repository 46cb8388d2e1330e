#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Seeded clusters as JSON that an API server accepts, so that the benchmarks and race.py time the same ones.
namespace stowage::bench {

// It gets one object at a time, as one line.
using ObjectWriter = std::function<void(std::string_view)>;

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

// "basic", "unique", "spread" or "affinity".
std::optional<ClusterShape> FindShape(std::string_view name);

// Nodes of mixed sizes in three zones. Apps take turns, so that two pending pods in a row are never alike.
void WriteShape(const ClusterShape& shape, const ObjectWriter& write);

std::string NodeNameOf(int number);
std::string NodeJson(int number, int64_t cores, int64_t memory_gib, int gpus = 0);
// The member of a pod's spec, with its comma, that spreads the pods with these labels over zones and hosts.
std::string SpreadJson(std::string_view labels);
// A pending pod with the label app=app-<number>, owned by the ReplicaSet of that name.
std::string AppPodJson(int app, int64_t millicores, int64_t memory_mib, Rules rules);

}  // namespace stowage::bench
