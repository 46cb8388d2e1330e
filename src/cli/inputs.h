#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "cli/cluster_source.h"
#include "report/output.h"
#include "schedule/engine.h"

namespace stowage {

// --config, --preset and --feature-gates.
struct ConfigSource {
  std::string file;
  std::string preset;
  std::vector<std::string> feature_gates;
  bool keeps_pod_conditions = false;  // See Features.

  std::vector<Flag> Flags();
  [[nodiscard]] Result<SchedulerConfig> Read() const;
  [[nodiscard]] Result<Features> ReadFeatures() const;
};

inline Flag StrictBudgetsFlag(bool& target) {
  return {"--strict-budgets", &target, "", "Never break a disruption budget to preempt"};
}

// The flags that every offline command takes, and what they stand for. Warnings are printed as they arise.
struct Inputs {
  std::vector<std::string> files;
  bool from_cluster = false;
  ClusterSource cluster;
  ConfigSource config;
  std::string output = "table";
  std::optional<int64_t> seed;
  std::string now;
  Registry registry = DefaultRegistry();
  std::unique_ptr<Engine> engine;

  // These flags, after the command's own.
  std::vector<Flag> FlagsAfter(std::vector<Flag> own);

  // Decodes the cluster and the files. It is what `stats.loadSeconds` times.
  [[nodiscard]] Result<SnapshotBuilder> Decode() const;
  [[nodiscard]] Result<Snapshot> ReadSnapshot() const;
  // The engine is ours to keep, so that it lasts as long as the command: see main.cc.
  [[nodiscard]] Result<Engine*> MakeEngine(Snapshot snapshot, const SchedulerConfig& scheduler_config,
                                           bool strict_budgets = false);

  [[nodiscard]] Result<Time> Now() const;
  Output OpenOutput() const;
};

// SnapshotBuilder::Finish, with its warnings printed.
[[nodiscard]] Result<Snapshot> FinishSnapshot(SnapshotBuilder builder);

}  // namespace stowage
