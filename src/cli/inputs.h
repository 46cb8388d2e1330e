#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "cli/cluster_source.h"
#include "cli/pod_choice.h"
#include "report/html/page.h"
#include "report/output.h"
#include "schedule/engine.h"

namespace stowage {

// The plugins that RunCommandLine was given.
const Registry& ProgramRegistry();
// Its arguments, as they could be typed again.
const std::string& ProgramCommandLine();

// --config, --preset, --kubernetes-version and --feature-gates.
struct ConfigSource {
  std::string file;
  std::string preset;
  std::string kubernetes_version;
  std::vector<std::string> feature_gates;
  bool keeps_pod_conditions = false;  // See Features.

  std::vector<Flag> Flags();
  [[nodiscard]] Result<SchedulerConfig> Read() const;
  [[nodiscard]] Result<FeatureChoice> ReadFeatureChoice() const;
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
  PodChoice pods;  // Its flags are for the command to offer.
  std::string output = "table";
  bool all = false;
  std::string pool_label;
  std::optional<int64_t> seed;
  std::string now;
  Registry registry = ProgramRegistry();
  Features features;  // Settled by Decode.
  std::unique_ptr<Engine> engine;

  // These flags, after the command's own. `named` says what `-o name` lists, for a command that has it.
  std::vector<Flag> FlagsAfter(std::vector<Flag> own, std::string_view named = {});

  // Decodes the cluster and the files. It is what `stats.loadSeconds` times.
  [[nodiscard]] Result<SnapshotBuilder> Decode();
  [[nodiscard]] Result<Snapshot> ReadSnapshot();
  // The engine is ours to keep, so that it lasts as long as the command: see main.cc.
  [[nodiscard]] Result<Engine*> MakeEngine(Snapshot snapshot, const SchedulerConfig& scheduler_config,
                                           bool strict_budgets = false);
  // For a command that makes no engine of its own.
  [[nodiscard]] Result<> CheckPoolLabel(const NodeTable& nodes) const;

  [[nodiscard]] Result<Time> Now() const;
  // Once there is an engine, the output says which version it answers as.
  Output OpenOutput() const;
  bool wants_names() const { return output == "name"; }
  // "dump.json", or the live cluster with its context.
  std::string DescribeSources() const;
  // Adds what was asked and of which cluster, and each node's pool and zone. `model` stands in for the engine's
  // cluster.
  Page Annotated(Page page, const Cluster* model = nullptr) const;
};

// SnapshotBuilder::Finish, with its warnings printed.
[[nodiscard]] Result<Snapshot> FinishSnapshot(SnapshotBuilder builder);

}  // namespace stowage
