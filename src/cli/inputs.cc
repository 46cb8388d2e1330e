#include "cli/inputs.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/text.h"
#include "cli/terminal.h"
#include "report/html/node_places.h"
#include "report/parts.h"
#include "syntax/input_files.h"

namespace stowage {
namespace {

// 0 where some input is a pipe, or cannot be read.
size_t TotalBytes(const std::vector<std::string>& paths) {
  size_t total = 0;
  for (const std::string& path : paths) {
    for (const std::string& file : ListInputFiles(path).value_or(std::vector<std::string>())) {
      std::error_code error;
      total += std::filesystem::file_size(file, error);
      if (error) return 0;
    }
  }
  return total;
}

// A dump does not say when it was taken, but it is no older than its pods.
std::string DescribeAge(const Cluster& cluster) {
  std::optional<Time> newest;
  for (const PodId id : cluster.AllPods()) {
    const Pod& pod = cluster.pod(id);
    if (!pod.meta.IsManifest() && !pod.node_name.empty()) newest = std::max(newest, pod.meta.created);
  }
  return newest ? fmt::format(" Its newest running pod was created on {}.", FormatTime(*newest).substr(0, 10)) : "";
}

void AppendFlags(std::vector<Flag>& flags, const std::vector<Flag>& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

}  // namespace

std::vector<Flag> ConfigSource::Flags() {
  return {{"--config", &file, "FILE", "A KubeSchedulerConfiguration. Default: kube-scheduler's"},
          {"--preset", &preset, "", "A built-in config instead", {"default", "packing", "gpu-packing"}, false, true},
          {"--kubernetes-version", &kubernetes_version, "1.NN",
           "Whose answers to give. Default: the server's, the snapshot's or the newest kubelet's, else 1.34"},
          {"--feature-gates", &feature_gates, "NAME=BOOL,...", "The gates that the scheduler runs with. Repeatable"}};
}

Result<SchedulerConfig> ConfigSource::Read() const {
  if (file.empty()) return PresetConfig(preset.empty() ? "default" : preset);
  if (!preset.empty()) return Fail("--config and --preset both name a config; give one of them");
  STOWAGE_ASSIGN(std::unique_ptr<ByteSource> bytes, OpenFile(file));
  return ReadSchedulerConfig(std::move(bytes), file);
}

Result<FeatureChoice> ConfigSource::ReadFeatureChoice() const {
  STOWAGE_ASSIGN(FeatureChoice choice, FeatureChoice::Parse(kubernetes_version, Join(feature_gates, ",")));
  choice.keeps_pod_conditions = keeps_pod_conditions;
  return choice;
}

std::vector<Flag> Inputs::FlagsAfter(std::vector<Flag> own, std::string_view named) {
  AppendFlags(own, {{"-f,--filename", &files, "PATH",
                     "A dump or manifests: a file, a folder or -. Repeatable. Default: the cluster"},
                    {"--from-cluster", &from_cluster, "", "Read the cluster, and lay the -f files over it"}});
  AppendFlags(own, cluster.Flags());
  AppendFlags(own, config.Flags());
  Flag format{
      "-o,--output", &output, "", "Default: table. wide lists all, at any width", {"table", "wide", "json", "yaml"}};
  if (!named.empty()) {
    format.choices.emplace_back("name");
    format.help += fmt::format("; name lists {}", named);
  }
  AppendFlags(own,
              {format,
               {"--all", &all, "", "List every row, where a table would sum up or stop short"},
               {"--pool-label", &pool_label, "KEY", "The node label that names a pool. Default: the usual providers'"},
               {"--seed", &seed, "N", "Settles ties. The same input and seed give the same output"},
               {"--now", &now, "TIME", "The time to judge ages by, as in 2025-01-31T12:00:00Z"}});
  return own;
}

Result<SnapshotBuilder> Inputs::Decode() {
  STOWAGE_TRY(Now());
  STOWAGE_ASSIGN(const FeatureChoice choice, config.ReadFeatureChoice());
  features.keeps_pod_conditions = choice.keeps_pod_conditions;
  SnapshotBuilder builder(SchemaOf(registry, features));
  builder.DeferFeatures();
  if (files.empty() || from_cluster) STOWAGE_TRY(cluster.ReadInto(builder));
  if (!pods.Namespace().empty()) builder.set_default_namespace(pods.ns);
  ProgressBar progress(TotalBytes(files));
  for (const std::string& path : files)
    STOWAGE_TRY(builder.AddPath(path, [&](size_t bytes) { progress.Advance(bytes); }));
  STOWAGE_ASSIGN(features, builder.SettleFeatures(choice));
  return builder;
}

Result<Snapshot> FinishSnapshot(SnapshotBuilder builder) {
  STOWAGE_ASSIGN(LoadedSnapshot loaded, std::move(builder).Finish());
  PrintWarnings(loaded.warnings);
  return std::move(loaded.snapshot);
}

Result<Snapshot> Inputs::ReadSnapshot() { return Decode().and_then(FinishSnapshot); }

Result<> Inputs::CheckPoolLabel(const NodeTable& nodes) const {
  if (pool_label.empty()) return {};
  std::set<std::string_view> keys;
  for (const NodeId node : nodes.all()) {
    if (nodes[node].meta.labels.Has(pool_label)) return {};
    for (const Label& label : nodes[node].meta.labels) keys.insert(label.key);
  }
  return Fail("--pool-label: no node has the label \"{}\"{}", pool_label, SuggestPart(pool_label, keys));
}

Result<Engine*> Inputs::MakeEngine(Snapshot snapshot, const SchedulerConfig& scheduler_config, bool strict_budgets) {
  const SchedulerOptions options{.seed = static_cast<uint64_t>(seed.value_or(0)), .strict_budgets = strict_budgets};
  STOWAGE_ASSIGN(engine, Engine::Make(std::move(snapshot), scheduler_config,
                                      {.scheduling = options, .features = features, .registry = registry}));
  STOWAGE_TRY(CheckPoolLabel(engine->cluster().nodes()));
  return engine.get();
}

Result<Time> Inputs::Now() const {
  if (now.empty()) return WallTime();
  if (const std::optional<Time> time = ParseTime(now)) return *time;
  return Fail("--now: \"{}\" is not a time; write one like 2025-01-31T12:00:00Z", now);
}

Output Inputs::OpenOutput() const {
  Output out = StandardOutput(
      FormatNamed(output), {.columns = output == "wide" ? 0 : TerminalColumns(), .lists_all = all || output == "wide"});
  if (engine) out.NameVersion(features);
  return out;
}

std::string Inputs::DescribeSources() const {
  std::vector<std::string> sources = files;
  std::ranges::replace(sources, "-", "standard input");
  if (files.empty() || from_cluster) {
    const Result<RestConfig> rest_config = LoadRestConfig(cluster);
    sources.insert(sources.begin(), "the live cluster" + (rest_config ? " at " + rest_config->server : ""));
  }
  return Join(sources, " and ");
}

Page Inputs::Annotated(Page page, const Cluster* model) const {
  page.question = ProgramCommandLine();
  const Cluster& asked = model ? *model : engine->cluster();
  const std::string age = files.empty() || from_cluster ? "" : DescribeAge(asked);
  page.context = fmt::format("Asked of {}.{} {} {}", DescribeSources(), age, page.context, VersionSentence(features));
  AddPoolsAndZones(asked.nodes(), pool_label, page);
  return page;
}

}  // namespace stowage
