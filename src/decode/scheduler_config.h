#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/extender_config.h"
#include "syntax/byte_source.h"
#include "syntax/field.h"

namespace stowage {

enum class ExtensionPoint {
  kPreEnqueue,
  kQueueSort,
  kPreFilter,
  kFilter,
  kPostFilter,
  kPreScore,
  kScore,
  kReserve,
  kPermit,
  kPreBind,
  kBind,
  kPostBind,
  kPlacementGenerate,
  kPlacementScore,
  kPodGroupPostFilter,
  kMultiPoint,
};

// The keys of a profile's `plugins`, in the order of Point.
inline constexpr std::array<std::string_view, 16> kExtensionPointNames = {
    "preEnqueue", "queueSort", "preFilter",         "filter",         "postFilter",
    "preScore",   "score",     "reserve",           "permit",         "preBind",
    "bind",       "postBind",  "placementGenerate", "placementScore", "podGroupPostFilter",
    "multiPoint"};

struct PluginEntry {
  std::string name;
  int32_t weight = 0;  // 0 where none is given.
  std::string where;   // For messages.
};

struct PluginLists {
  std::vector<PluginEntry> enabled;
  std::vector<PluginEntry> disabled;
};

struct PluginArgs {
  PluginEntry plugin;
  Field args;  // Left to the plugin's factory to read.
};

struct ProfileConfig {
  std::string scheduler_name;
  std::string where;
  std::array<PluginLists, kExtensionPointNames.size()> points;
  std::vector<PluginArgs> args;
  // Stowage scores every node, but needs this to predict kube-scheduler. 0 lets the cluster's size decide.
  int32_t percentage_of_nodes_to_score = 0;
  std::vector<std::string> resources_left_to_extenders;

  // Where the config gives the plugin none, the root of `empty`.
  Field ArgsOf(std::string_view plugin, const Document& empty) const {
    for (const PluginArgs& each : args) {
      if (each.plugin.name == plugin) return each.args;
    }
    return Field(empty);
  }
  const PluginLists& At(ExtensionPoint point) const { return points.at(static_cast<size_t>(point)); }
};

struct ClientConnection {
  std::string kubeconfig;
  double qps = 50;
  int32_t burst = 100;
};

struct LeaderElection {
  bool enabled = true;
  Duration lease_duration = std::chrono::seconds(15);
  Duration renew_deadline = std::chrono::seconds(10);
  Duration retry_period = std::chrono::seconds(2);
  std::string name = "kube-scheduler";
  std::string ns = "kube-system";
};

// A KubeSchedulerConfiguration, with upstream's defaults.
struct SchedulerConfig {
  std::vector<ProfileConfig> profiles;
  std::vector<Extender> extenders;
  ClientConnection client;
  LeaderElection leader_election;
  std::chrono::seconds initial_backoff{1};
  std::chrono::seconds max_backoff{10};
  Duration longest_unschedulable = std::chrono::minutes(5);  // Only a flag sets it.
  std::shared_ptr<const Document> document;                  // Keeps the plugins' args alive.
};

[[nodiscard]] Result<SchedulerConfig> ReadSchedulerConfig(std::unique_ptr<ByteSource> bytes, std::string_view origin);

// The config as YAML, with its connection, election and backoff as they now stand.
[[nodiscard]] Result<std::string> WriteSchedulerConfig(const SchedulerConfig& config);

// A built-in config: "default", "packing" or "gpu-packing".
[[nodiscard]] Result<SchedulerConfig> PresetConfig(std::string_view name);

}  // namespace stowage
