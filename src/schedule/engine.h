#pragma once

#include <memory>

#include "plugins/default_registry.h"
#include "schedule/scheduler.h"

namespace stowage {

struct EngineOptions {
  SchedulerOptions scheduling;
  Features features;
  FastPaths fast_paths;
  Registry registry = DefaultRegistry();
  RecorderFactory make_recorder;
};

// All that it takes to make an engine like another, on any thread.
struct EngineCopy {
  ClusterCopy cluster;
  SchedulerConfig config;
  EngineOptions options;
};

// A cluster with the profiles that judge it. Every command starts by making one.
class Engine {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Engine>> Make(Snapshot snapshot, const SchedulerConfig& config,
                                                            const EngineOptions& options = {});

  [[nodiscard]] static Result<std::unique_ptr<Engine>> Make(EngineCopy copy);
  // The copy records no events. Only one thread at a time may make an engine from copies of the same one.
  EngineCopy Copy() const;

  Cluster& cluster() { return cluster_; }
  const SchedulerConfig& config() const { return config_; }
  const Registry& registry() const { return options_.registry; }
  const Schema& schema() const { return schema_; }
  const Profiles& profiles() const { return profiles_; }
  Scheduler& scheduler() { return scheduler_; }
  // What the plugins have had to work around since the last call, each fault once.
  std::vector<std::string> TakeWarnings();

 private:
  explicit Engine(EngineCopy copy);

  const SchedulerConfig config_;
  const EngineOptions options_;
  const Schema schema_;
  Cluster cluster_;
  Profiles profiles_;
  Scheduler scheduler_;
};

}  // namespace stowage
