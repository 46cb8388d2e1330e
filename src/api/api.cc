#include <stowage/stowage.h>

#include <algorithm>

#include "api/user_plugin.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "controllers/snapshot_builder.h"
#include "rebalance/planner.h"
#include "schedule/batch.h"
#include "schedule/engine.h"

namespace stowage::v1 {
namespace {

template <class T>
T OrThrow(Result<T> result) {
  if (!result) throw Error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

class UserRecorder final : public stowage::EventRecorder {
 public:
  explicit UserRecorder(std::unique_ptr<v1::EventRecorder> recorder)
      : recorder_(recorder ? std::move(recorder) : std::make_unique<v1::EventRecorder>()) {}

  void Scheduled(const Pod& pod, const std::string& node) override { recorder_->Scheduled(pod.meta.Key(), node); }
  void FailedScheduling(const Pod& pod, std::string_view message) override {
    recorder_->FailedScheduling(pod.meta.Key(), message);
  }
  void Preempted(const Pod& victim, const Pod& preemptor, std::string_view node) override {
    recorder_->Preempted(victim.meta.Key(), preemptor.meta.Key(), node);
  }

 private:
  std::unique_ptr<v1::EventRecorder> recorder_;
};

Registry RegistryWith(const PluginRegistry& plugins) {
  Registry registry = DefaultRegistry();
  for (const auto& [name, make] : plugins) {
    if (std::ranges::count(registry, name, &PluginRegistration::name) > 0)
      throw Error(name + " is a built-in plugin; choose another name");
    registry.push_back(UserPluginRegistration(name, make));
  }
  return registry;
}

EngineOptions EngineOptionsOf(const SchedulerOptions& options, const Features& features) {
  EngineOptions engine{
      .scheduling = {.seed = options.seed}, .features = features, .registry = RegistryWith(options.plugins)};
  if (options.make_recorder) {
    engine.make_recorder = [&](std::string_view name) {
      return std::make_unique<UserRecorder>(options.make_recorder(name));
    };
  }
  return engine;
}

}  // namespace

struct VersionedSnapshot : LoadedSnapshot {
  Features features;
};

namespace {

// `add` gives the builder its input.
template <class Add>
VersionedSnapshot LoadSnapshot(const VersionOptions& options, Add add) {
  const FeatureChoice choice = OrThrow(FeatureChoice::Parse(options.kubernetes_version, options.feature_gates));
  SnapshotBuilder builder(DefaultSchema());
  builder.DeferFeatures();
  add(builder);
  const Features features = OrThrow(builder.SettleFeatures(choice));
  return {OrThrow(std::move(builder).Finish()), features};
}

}  // namespace

struct Cluster::State : VersionedSnapshot {};

Cluster::Cluster(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Cluster Cluster::Load(const std::vector<std::string>& paths) { return Load(paths, {}); }

Cluster Cluster::Load(const std::vector<std::string>& paths, const VersionOptions& options) {
  const auto add = [&](SnapshotBuilder& builder) {
    for (const std::string& path : paths) OrThrow(builder.AddPath(path));
  };
  return Cluster(std::make_shared<const State>(State{LoadSnapshot(options, add)}));
}

Cluster Cluster::Parse(std::string_view text) { return Parse(text, {}); }

Cluster Cluster::Parse(std::string_view text, const VersionOptions& options) {
  const auto add = [&](SnapshotBuilder& builder) { OrThrow(builder.AddStream(OpenMemory(text), "text")); };
  return Cluster(std::make_shared<const State>(State{LoadSnapshot(options, add)}));
}

std::string Cluster::KubernetesVersion() const { return state_->features.version.ToString(); }

const std::vector<std::string>& Cluster::Warnings() const { return state_->warnings; }

struct Scheduler::State {
  SchedulerConfig config;
  std::unique_ptr<Engine> engine;
};

Scheduler::Scheduler(const Cluster& cluster, const SchedulerOptions& options) : state_(std::make_unique<State>()) {
  const std::string& file = options.config_file;
  state_->config = OrThrow(file.empty() ? PresetConfig("default") : ReadSchedulerConfig(OrThrow(OpenFile(file)), file));
  state_->engine = OrThrow(
      Engine::Make(cluster.state_->snapshot, state_->config, EngineOptionsOf(options, cluster.state_->features)));
}

Scheduler::Scheduler(Scheduler&&) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&&) noexcept = default;
Scheduler::~Scheduler() = default;

bool Scheduler::Handles(std::string_view scheduler_name) const {
  return state_->engine->profiles().Handles(scheduler_name);
}

ScheduleResult Scheduler::Schedule() {
  const stowage::Cluster& cluster = state_->engine->cluster();
  const BatchResult batch = SchedulePending(state_->engine->scheduler());
  const auto key_of = [&](PodId pod) { return cluster.pod(pod).meta.Key(); };
  ScheduleResult result;
  for (const stowage::Placement& each : batch.placements) {
    Placement& placement =
        result.placements.emplace_back(Placement{key_of(each.pod), cluster.nodes().NameOf(each.node)});
    std::ranges::transform(each.preempted, std::back_inserter(placement.preempted), key_of);
  }
  for (const auto& [pod, message] : batch.unschedulable) result.unschedulable.push_back({key_of(pod), message});
  for (const auto& [pod, reason] : batch.skipped) result.skipped.push_back({key_of(pod), reason});
  return result;
}

RebalancePlan Scheduler::Plan(const std::string& policy_file) {
  const PlanOptions options{
      .now = WallTime(), .samples = SamplePercentsOf(state_->config), .search = {.engine = &*state_->engine}};
  const stowage::Plan plan =
      OrThrow(PlanRebalance(state_->engine->scheduler(), OrThrow(ReadPolicy(policy_file)), options));
  RebalancePlan result;
  for (const stowage::Move& move : plan.moves)
    result.moves.push_back({move.pod, move.from, move.to, move.strategy, move.wave});
  for (const KeptPod& kept : plan.kept) result.kept.push_back({kept.pod, kept.reason});
  return result;
}

int Main(int argc, char** argv, const PluginRegistry& plugins) try {
  return RunCommandLine(std::span(argv, argc), RegistryWith(plugins));
} catch (const std::exception& error) {  // From a factory.
  constexpr int kBadInput = 2;
  PrintError(error.what());
  return kBadInput;
}

}  // namespace stowage::v1
