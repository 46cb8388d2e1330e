#pragma once

#include <vector>

#include "kube/watcher.h"
#include "live/event_queue.h"
#include "schedule/engine.h"
#include "schedule/scheduler.h"

namespace stowage {

// What the tasks of one daemon share. It all belongs to the engine's thread.
struct TaskContext {
  Engine& engine;
  Cluster& cluster;
  Scheduler& scheduler;
  Writer& writer;
  EventQueue& events;
  Metrics& metrics;
};

// One job of the daemon, such as scheduling. Every call comes on the engine's thread, while this replica leads, and
// but for WhileLoading after the whole cluster has been loaded. No call may wait for the network, or leave a Trial
// open. Tasks hear of a change in the order in which they were added.
class Task {
 public:
  virtual ~Task() = default;

  // What it reads besides nodes, pods and what the plugins watch. To see finished pods too, ask for Pod with no field
  // selector.
  virtual std::vector<WatchSpec> ExtraKinds() const { return {}; }

  // Takes the place of BeforeChange until Start.
  virtual void WhileLoading(const Change& /*change*/) {}
  virtual void Start(Instant /*now*/) {}
  // The cluster still holds the old object, if it had one. A pod that is made again under its name is first removed.
  virtual void BeforeChange(const Change& /*change*/) {}
  // A pod was added or updated. Its id is good until BeforeChange tells of its removal.
  virtual void AfterPodChange(PodId /*pod*/) {}
  // Called on every turn of the engine, so it must be cheap when idle. Returns when it wants the next call at the
  // latest.
  virtual Instant Tick(Instant now) = 0;
  // Whether a write that has failed may yet take effect.
  virtual bool HasWritesInDoubt() const { return false; }
  // The daemon ends once all of its tasks have.
  virtual bool IsFinished() const { return false; }
};

}  // namespace stowage
