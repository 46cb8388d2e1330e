#pragma once

#include <memory>
#include <vector>

#include "live/task.h"
#include "schedule/engine.h"

namespace stowage {

// The daemon without its threads, sockets and clock: changes go in, and requests come out through the writer.
class TaskRunner {
 public:
  TaskRunner(Writer& writer, Metrics& metrics);

  // Makes the engine, with an empty cluster. It comes before all that follows.
  [[nodiscard]] Result<> Configure(const SchedulerConfig& config, EngineOptions options = {});
  TaskContext context() { return {*engine_, engine_->cluster(), engine_->scheduler(), writer_, events_, metrics_}; }
  void Add(std::unique_ptr<Task> task) { tasks_.push_back(std::move(task)); }
  std::vector<WatchSpec> Kinds() const;

  void Apply(Change change);
  // Call it once the cluster is loaded. Until then, tasks hear only WhileLoading.
  void Start(Instant now);
  bool IsStarted() const { return started_; }
  // Lets each task work. Returns when to call again at the latest.
  Instant Turn(Instant now);
  bool HasWritesInDoubt() const;
  bool IsFinished() const;

 private:
  Writer& writer_;
  Metrics& metrics_;
  EventQueue events_;
  std::unique_ptr<Engine> engine_;
  std::vector<std::unique_ptr<Task>> tasks_;
  bool started_ = false;
  Instant next_warnings_;
};

}  // namespace stowage
