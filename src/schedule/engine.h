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

// A cluster with the profiles that judge it. Every command starts by making one.
class Engine {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Engine>> Make(Snapshot snapshot, const SchedulerConfig& config,
                                                            const EngineOptions& options = {});

  Cluster& cluster() { return cluster_; }
  const Registry& registry() const { return options_.registry; }
  const Schema& schema() const { return schema_; }
  const Profiles& profiles() const { return profiles_; }
  Scheduler& scheduler() { return scheduler_; }
  // What the plugins have had to work around since the last call, each fault once.
  std::vector<std::string> TakeWarnings();

 private:
  Engine(Snapshot snapshot, const SchedulerConfig& config, const EngineOptions& options);

  const EngineOptions options_;
  const Schema schema_;
  Cluster cluster_;
  Profiles profiles_;
  Scheduler scheduler_;
};

}  // namespace stowage
