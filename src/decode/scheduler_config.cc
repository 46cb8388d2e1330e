#include "decode/scheduler_config.h"

#include <algorithm>

#include "model/pod_spec.h"
#include "syntax/config_file.h"
#include "syntax/json_writer.h"
#include "syntax/yaml_writer.h"

namespace stowage {
namespace {

constexpr std::string_view kConfigKind = "KubeSchedulerConfiguration";

PluginEntry DecodePluginName(Field entry) {
  return {.name = entry["name"].Required().String(), .where = entry.Where()};
}

PluginEntry DecodePluginEntry(Field entry) {
  PluginEntry plugin = DecodePluginName(entry);
  plugin.weight = entry["weight"].Int32(0).value_or(0);
  return plugin;
}

ProfileConfig DecodeProfile(Field field, bool is_only_profile) {
  const Field name = field["schedulerName"];
  if (!name && !is_only_profile) name.Reject("is missing; with several profiles, each needs a name");
  ProfileConfig profile{.scheduler_name = name.String(kDefaultSchedulerName), .where = field.Where()};
  profile.percentage_of_nodes_to_score = field["percentageOfNodesToScore"].Int32(0, 100).value_or(0);
  for (size_t point = 0; point < kExtensionPointNames.size(); ++point) {
    const Field lists = field["plugins"][kExtensionPointNames.at(point)];
    profile.points.at(point) = {.enabled = DecodeEach(lists["enabled"], DecodePluginEntry),
                                .disabled = DecodeEach(lists["disabled"], DecodePluginEntry)};
  }
  for (const Field entry : field["pluginConfig"].Items()) {
    PluginArgs args{DecodePluginName(entry), entry["args"]};
    if (std::ranges::any_of(profile.args,
                            [&](const PluginArgs& each) { return each.plugin.name == args.plugin.name; })) {
      entry.Reject("repeats the config of {}; keep one", args.plugin.name);
    }
    profile.args.push_back(std::move(args));
  }
  return profile;
}

std::vector<ProfileConfig> DecodeProfiles(Field list) {
  const std::vector<Field> fields = DecodeEach(list, [](Field each) { return each; });
  std::vector<ProfileConfig> profiles;
  profiles.reserve(fields.size());
  for (const Field& field : fields) profiles.push_back(DecodeProfile(field, fields.size() == 1));
  if (profiles.empty())
    profiles.push_back({.scheduler_name = std::string(kDefaultSchedulerName), .where = list.Where()});
  return profiles;
}

ClientConnection DecodeClientConnection(Field field) {
  field.Accept({"acceptContentTypes", "contentType"});
  ClientConnection client{.kubeconfig = field["kubeconfig"].String()};
  if (const double qps = field["qps"].Number().value_or(0); qps != 0) client.qps = qps;
  if (const int32_t burst = field["burst"].Int32(0).value_or(0); burst != 0) client.burst = burst;
  return client;
}

LeaderElection DecodeLeaderElection(Field field) {
  LeaderElection election;
  const auto read_duration = [&](std::string_view key, Duration& duration) {
    const Duration given = field[key].AsDuration().value_or(Duration::zero());
    if (given < Duration::zero()) field[key].Reject("is negative; use a duration such as 15s");
    if (given > Duration::zero()) duration = given;
  };
  election.enabled = field["leaderElect"].Bool(true);
  read_duration("leaseDuration", election.lease_duration);
  read_duration("renewDeadline", election.renew_deadline);
  read_duration("retryPeriod", election.retry_period);
  election.name = field["resourceName"].String(election.name);
  election.ns = field["resourceNamespace"].String(election.ns);
  field["resourceLock"].OneOf({"leases"});
  if (election.enabled && election.lease_duration <= election.renew_deadline) {
    field["leaseDuration"].Reject("must be longer than renewDeadline");
  }
  if (election.enabled && election.renew_deadline <= election.retry_period) {
    field["renewDeadline"].Reject("must be longer than retryPeriod");
  }
  return election;
}

// The plugins' factories judge what is within args.
void RejectUnknownKeysOutsideArgs(Field root) {
  const std::vector<Field> unread = root.UnreadMembers();
  const auto stray = std::ranges::find_if(unread, [](Field member) { return member.Parent().key() != "args"; });
  if (stray != unread.end()) stray->RejectAsUnknown();
}

}  // namespace

Result<SchedulerConfig> ReadSchedulerConfig(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  STOWAGE_ASSIGN(Document document, ReadConfigDocument(std::move(bytes), origin, kConfigKind));
  SchedulerConfig config{.document = std::make_shared<const Document>(std::move(document))};
  const Field root(*config.document);
  root.RecordLookups();
  root["apiVersion"].Required().OneOf({"kubescheduler.config.k8s.io/v1"});
  root["kind"].Accept();
  root["parallelism"].Int32(1);
  const int32_t percentage = root["percentageOfNodesToScore"].Int32(0, 100).value_or(0);
  for (const char* flag : {"enableProfiling", "enableContentionProfiling", "delayCacheUntilActive"}) root[flag].Bool();

  config.profiles = DecodeProfiles(root["profiles"]);
  config.extenders = DecodeExtenders(root["extenders"]);
  for (ProfileConfig& profile : config.profiles) {
    for (const Extender& extender : config.extenders)
      std::ranges::copy(extender.ignored_resources, std::back_inserter(profile.resources_left_to_extenders));
    if (profile.percentage_of_nodes_to_score == 0) profile.percentage_of_nodes_to_score = percentage;
  }
  config.client = DecodeClientConnection(root["clientConnection"]);
  config.leader_election = DecodeLeaderElection(root["leaderElection"]);
  config.initial_backoff = std::chrono::seconds(root["podInitialBackoffSeconds"].Int32(1).value_or(1));
  config.max_backoff = std::chrono::seconds(root["podMaxBackoffSeconds"].Int32(1).value_or(10));
  if (config.max_backoff < config.initial_backoff) {
    root["podMaxBackoffSeconds"].Reject("must be at least podInitialBackoffSeconds ({})",
                                        config.initial_backoff.count());
  }
  RejectUnknownKeysOutsideArgs(root);
  STOWAGE_TRY(root.Status());
  return config;
}

Result<std::string> WriteSchedulerConfig(const SchedulerConfig& config) {
  const auto seconds = [](Duration duration) {
    return fmt::format("{}s", std::chrono::duration<double>(duration).count());
  };
  const LeaderElection& election = config.leader_election;
  JsonWriter json;
  json.BeginObject().Member("apiVersion", "kubescheduler.config.k8s.io/v1").Member("kind", kConfigKind);
  json.BeginObject("clientConnection").Member("kubeconfig", config.client.kubeconfig);
  json.Member("qps", config.client.qps).Member("burst", config.client.burst).EndObject();
  json.BeginObject("leaderElection").Member("leaderElect", election.enabled).Member("resourceLock", "leases");
  json.Member("resourceName", election.name).Member("resourceNamespace", election.ns);
  json.Member("leaseDuration", seconds(election.lease_duration));
  json.Member("renewDeadline", seconds(election.renew_deadline));
  json.Member("retryPeriod", seconds(election.retry_period)).EndObject();
  json.Member("podInitialBackoffSeconds", config.initial_backoff.count());
  json.Member("podMaxBackoffSeconds", config.max_backoff.count());
  for (const std::string_view key : {"parallelism", "percentageOfNodesToScore", "profiles", "extenders"}) {
    if (const Field given = Field(*config.document)[key]) json.Member(key, given);
  }
  return JsonToYaml(json.EndObject().Take());
}

}  // namespace stowage
