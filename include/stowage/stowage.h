// Stowage's C++ API: load a cluster, build profiles with your own plugins, schedule, and plan a rebalance.
// Programs written against this header keep compiling and working in later releases.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stowage::v1 {

// Bad input. The message says where the fault is and how to mend it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The views are valid only during the call that receives them.
// Amounts are in millicores for CPU and in whole units for other resources.
class PodView {
 public:
  virtual std::string_view Namespace() const = 0;
  virtual std::optional<std::string_view> Label(std::string_view key) const = 0;
  virtual int32_t Priority() const = 0;
  virtual int64_t Request(std::string_view resource) const = 0;

 protected:
  ~PodView() = default;
};

class NodeView {
 public:
  virtual std::string_view Name() const = 0;
  virtual std::optional<std::string_view> Label(std::string_view key) const = 0;
  virtual int64_t Allocatable(std::string_view resource) const = 0;
  // By the pods on it, those placed in this run included.
  virtual int64_t Requested(std::string_view resource) const = 0;

 protected:
  ~NodeView() = default;
};

// A filter, a scorer or both. It is also asked about placements that are only being tried, so its answers must follow
// from its arguments alone. An exception from either method fails that pod alone, with the exception's text as the
// reason.
class Plugin {
 public:
  virtual ~Plugin() = default;

  // Why the node cannot take the pod, or nothing if it can.
  virtual std::optional<std::string> Filter(const PodView& /*pod*/, const NodeView& /*node*/) { return std::nullopt; }
  // From 0 to 100, higher being better. Other values are clamped.
  virtual int Score(const PodView& /*pod*/, const NodeView& /*node*/) { return 0; }
};

// Called once for each profile, with the plugin's pluginConfig args as JSON, "null" if it has none.
// It may throw Error to refuse them.
using PluginFactory = std::function<std::unique_ptr<Plugin>(std::string_view args_json)>;

// Plugins by name. They run after the built-in ones with weight 1, and a config can name them as it does those.
using PluginRegistry = std::map<std::string, PluginFactory>;

// Hears what becomes of one profile's pods. Pods are named "namespace/name".
class EventRecorder {
 public:
  virtual ~EventRecorder() = default;

  virtual void Scheduled(std::string_view /*pod*/, std::string_view /*node*/) {}
  virtual void FailedScheduling(std::string_view /*pod*/, std::string_view /*message*/) {}
  virtual void Preempted(std::string_view /*victim*/, std::string_view /*preemptor*/, std::string_view /*node*/) {}
};

using RecorderFactory = std::function<std::unique_ptr<EventRecorder>(std::string_view scheduler_name)>;

// Whose answers to give, as --kubernetes-version and --feature-gates say it.
struct VersionOptions {
  std::string kubernetes_version;  // Such as "1.33". Empty for the snapshot's, else the newest kubelet's, else 1.34.
  std::string feature_gates;       // Such as "StorageCapacityScoring=true,PodLevelResources=false".
};

// A dump with manifests laid over it. It never changes, and copies are cheap.
class Cluster {
 public:
  // Files and folders, as `stowage -f` reads them. Throws Error.
  static Cluster Load(const std::vector<std::string>& paths);
  static Cluster Load(const std::vector<std::string>& paths, const VersionOptions& options);
  // JSON or YAML text. Throws Error.
  static Cluster Parse(std::string_view text);
  static Cluster Parse(std::string_view text, const VersionOptions& options);

  // The version whose answers a Scheduler gives on it, such as "1.33.4".
  std::string KubernetesVersion() const;
  const std::vector<std::string>& Warnings() const;

 private:
  friend class Scheduler;
  struct State;

  explicit Cluster(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

struct SchedulerOptions {
  std::string config_file;  // A KubeSchedulerConfiguration. Empty for kube-scheduler's defaults.
  PluginRegistry plugins;
  RecorderFactory make_recorder;
  uint64_t seed = 0;
};

struct Placement {
  std::string pod;
  std::string node;
  std::vector<std::string> preempted;
};

struct PodReason {
  std::string pod;
  std::string reason;
};

struct ScheduleResult {
  std::vector<Placement> placements;
  std::vector<PodReason> unschedulable;
  std::vector<PodReason> skipped;
};

struct Move {
  std::string pod;
  std::string from;
  std::string to;  // Empty where nothing replaces the pod.
  std::string strategy;
  int wave = 1;
};

struct RebalancePlan {
  std::vector<Move> moves;
  std::vector<PodReason> kept;
};

// A config's profiles at work on a copy of a cluster. One thread may use it at a time.
class Scheduler {
 public:
  // Throws Error.
  explicit Scheduler(const Cluster& cluster, const SchedulerOptions& options = {});
  Scheduler(Scheduler&&) noexcept;
  Scheduler& operator=(Scheduler&&) noexcept;
  ~Scheduler();

  bool Handles(std::string_view scheduler_name) const;
  // Places the pending pods. Later calls see them placed.
  ScheduleResult Schedule();
  // The verified moves for a DeschedulerPolicy file. It changes nothing. Throws Error.
  RebalancePlan Plan(const std::string& policy_file);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// The whole `stowage` program, `run` included, with these plugins. Return its result from main, and call it before
// starting any thread. A rebalancer plans on another thread, for which it calls the factories again.
int Main(int argc, char** argv, const PluginRegistry& plugins = {});

}  // namespace stowage::v1
