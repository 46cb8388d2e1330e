#pragma once

#include <memory>

#include "plugins/default_registry.h"
#include "schedule/scheduler.h"

namespace stowage {

struct EngineOptions {
  SchedulerOptions scheduling;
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
  const Profiles& profiles() const { return profiles_; }
  Scheduler& scheduler() { return scheduler_; }
  // What the plugins have had to work around since the last call, each fault once.
  std::vector<std::string> TakeWarnings();

 private:
  Engine(Snapshot snapshot, const SchedulerConfig& config, const EngineOptions& options);

  Cluster cluster_;
  Profiles profiles_;
  Scheduler scheduler_;
};

}  // namespace stowage
