#include "cli/daemon_flags.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>

#include "base/text.h"
#include "kube/kubeconfig.h"
#include "kube/log.h"

namespace stowage {
namespace {

Result<> OverrideDuration(std::string_view flag, const std::string& text, Duration& duration) {
  if (text.empty()) return {};
  duration = ParseDuration(text).value_or(Duration::zero());
  if (duration <= Duration::zero())
    return Fail("{}: \"{}\" is not a positive duration; write one like 15s", flag, text);
  return {};
}

Result<std::optional<KubernetesVersion>> ParseEmulatedVersion(const std::vector<std::string>& given) {
  constexpr std::string_view kComponent = "kube=";
  if (given.empty() || given.back().empty()) return std::nullopt;
  std::string_view text = Trim(given.back());
  if (text.starts_with(kComponent)) text.remove_prefix(kComponent.size());
  const std::optional<KubernetesVersion> version = KubernetesVersion::Parse(text);
  if (!version)
    return Fail("--emulated-version: \"{}\" is not a version; write one like 1.33 or kube=1.33", given.back());
  return version;
}

}  // namespace

std::vector<Flag> DaemonFlags::Flags() {
  std::vector<Flag> flags = config.Flags();
  std::ranges::move(cluster.Flags(), std::back_inserter(flags));
  flags.insert(
      flags.end(),
      {
          StrictBudgetsFlag(strict_budgets),
          {"--emulated-version", &emulated_versions, "1.NN", "Give the gates the defaults of this older version"},
          {"--write-config-to", &config_output_file, "FILE", "Write the config, with these flags applied, and exit"},
          {"--pod-max-in-unschedulable-pods-duration", &longest_unschedulable, "DURATION",
           "How soon a pod that did not fit is tried again at the latest. Default: 5m"},
          {"--master", &master, "URL", "The API server, in place of the kubeconfig's"},
          {"--kube-api-qps,--client-connection-qps", &qps, "N",
           "Writes per second; -1 for no limit. Default: the config's, else 50"},
          {"--kube-api-burst,--client-connection-burst", &burst, "N",
           "Writes at once. Default: the config's, else 100"},
          {"--client-connection-kubeconfig", &cluster.kubeconfig, "FILE", "The descheduler's name for --kubeconfig"},
          {"--leader-elect", &leader_elect, "", "Work only while holding a Lease. Default: the config's, else true"},
          {"--leader-elect-resource-lock", &lock_kind, "", "The only kind of lock", {"leases"}},
          {"--leader-elect-resource-name", &lease_name, "NAME",
           "The Lease. Default: the config's, else kube-scheduler"},
          {"--leader-elect-resource-namespace", &lease_namespace, "NAME", "Default: the config's, else kube-system"},
          {"--leader-elect-lease-duration", &lease_duration, "DURATION", "Default: the config's, else 15s"},
          {"--leader-elect-renew-deadline", &renew_deadline, "DURATION", "Default: the config's, else 10s"},
          {"--leader-elect-retry-period", &retry_period, "DURATION", "Default: the config's, else 2s"},
          {"-v,--v", &verbosity, "N", "2 logs each bind, 6 each request"},
          {"--logging-format", &logging_format, "", "Default: text", {"text", "json"}},
      });
  std::ranges::move(serving.Flags(), std::back_inserter(flags));
  std::ranges::move(idle.Flags(), std::back_inserter(flags));
  return flags;
}

Result<> DaemonFlags::Override(ClientConnection& client) const {
  // kube-scheduler hands a flag's 0 to client-go, which takes it for these. With a config file it reads neither flag.
  constexpr double kClientGoQps = 5;
  constexpr int32_t kClientGoBurst = 10;
  const double qps_for_zero = config.file.empty() ? kClientGoQps : client.qps;
  const int32_t burst_for_zero = config.file.empty() ? kClientGoBurst : client.burst;
  if (!qps.empty()) {
    const auto [end, error] = std::from_chars(qps.data(), qps.data() + qps.size(), client.qps);
    if (error != std::errc() || end != qps.data() + qps.size() || !std::isfinite(client.qps))
      return Fail("--kube-api-qps: \"{}\" is not a number", qps);
    if (client.qps == 0) client.qps = qps_for_zero;
  }
  if (burst && *burst < 0) return Fail("--kube-api-burst: must not be negative");
  if (burst) client.burst = static_cast<int32_t>(std::min<int64_t>(*burst, std::numeric_limits<int32_t>::max()));
  if (burst == 0) client.burst = burst_for_zero;
  if (!cluster.kubeconfig.empty()) client.kubeconfig = cluster.kubeconfig;
  return {};
}

Result<> DaemonFlags::Override(LeaderElection& election) const {
  election.enabled = leader_elect.value_or(election.enabled);
  if (!lease_name.empty()) election.name = lease_name;
  if (!lease_namespace.empty()) election.ns = lease_namespace;
  STOWAGE_TRY(OverrideDuration("--leader-elect-lease-duration", lease_duration, election.lease_duration));
  STOWAGE_TRY(OverrideDuration("--leader-elect-renew-deadline", renew_deadline, election.renew_deadline));
  STOWAGE_TRY(OverrideDuration("--leader-elect-retry-period", retry_period, election.retry_period));
  if (!election.enabled) return {};
  if (election.lease_duration > election.renew_deadline && election.renew_deadline > election.retry_period) return {};
  return Fail(
      "the lease duration ({}s) must be longer than the renew deadline ({}s), and that than the retry period ({}s)",
      Seconds(election.lease_duration), Seconds(election.renew_deadline), Seconds(election.retry_period));
}

// Holding a scheduler's Lease would lock it out, while evicted pods wait for it.
Result<> DaemonFlags::Disown(SchedulerConfig& theirs) const {
  const LeaderElection usual;
  const std::string& ns = lease_namespace.empty() ? usual.ns : lease_namespace;
  const std::string name = lease_name.empty() ? "stowage-rebalancer" : lease_name;
  const auto is_ours = [&](const LeaderElection& lease) { return lease.name == name && lease.ns == ns; };
  if (leader_elect != false && (is_ours(usual) || is_ours(theirs.leader_election))) {
    return Fail("the Lease {}/{} is a scheduler's; give --rebalance-only another with --leader-elect-resource-name", ns,
                name);
  }
  theirs.leader_election = {.name = name};
  std::error_code ignored;  // The path may be one on the scheduler's host.
  if (!std::filesystem::exists(theirs.client.kubeconfig, ignored)) theirs.client.kubeconfig.clear();
  return {};
}

Result<SchedulerConfig> DaemonFlags::ReadConfig(bool is_anothers) const {
  STOWAGE_ASSIGN(SchedulerConfig read, config.Read());
  if (is_anothers) STOWAGE_TRY(Disown(read));
  STOWAGE_TRY(Override(read.client));
  STOWAGE_TRY(Override(read.leader_election));
  STOWAGE_TRY(
      OverrideDuration("--pod-max-in-unschedulable-pods-duration", longest_unschedulable, read.longest_unschedulable));
  return read;
}

// The gates are judged only once the emulated version is known, since that may unlock them.
Result<FeatureChoice> DaemonFlags::ReadFeatureChoice() const {
  STOWAGE_ASSIGN(FeatureChoice choice, FeatureChoice::Parse(config.kubernetes_version, ""));
  STOWAGE_ASSIGN(choice.emulated, ParseEmulatedVersion(emulated_versions));
  choice.gates = Join(config.feature_gates, ",");
  std::vector<std::string> logged_later;
  STOWAGE_TRY(choice.Resolve({.version = kOldestVersion}, logged_later));
  return choice;
}

Result<> DaemonFlags::WriteConfig() const {
  STOWAGE_ASSIGN(const std::string text, ReadConfig(false).and_then(WriteSchedulerConfig));
  if (!(std::ofstream(config_output_file) << text << std::flush))
    return Fail("--write-config-to: cannot write {}: {}", config_output_file, std::generic_category().message(errno));
  return {};
}

Result<RestConfig> DaemonFlags::ReadAccess(const ClientConnection& client) const {
  const ClusterChoice choice{client.kubeconfig, cluster.context, cluster.as_user, cluster.as_groups};
  if (master.empty()) return LoadRestConfig(choice);
  // Credentials go only with a kubeconfig that was named, and never in the clear.
  STOWAGE_ASSIGN(RestConfig access,
                 choice.kubeconfig.empty() && choice.context.empty() ? RestConfig() : LoadRestConfig(choice));
  access.server = master.find("://") == std::string::npos ? "https://" + master : master;
  while (access.server.ends_with('/')) access.server.pop_back();
  if (access.server.starts_with("http://")) access.user = {};
  if (Contains(master, '@') || (!access.server.starts_with("https://") && !access.server.starts_with("http://")))
    return Fail("--master: write a URL with no user name, such as https://127.0.0.1:6443");
  return access;
}

Result<DaemonOptions> DaemonFlags::Options(bool config_is_anothers) const {
  ConfigureLog(verbosity.value_or(0), logging_format == "json" ? LogFormat::kJson : LogFormat::kText);
  DaemonOptions options;
  idle.Warn();
  STOWAGE_ASSIGN(options.config, ReadConfig(config_is_anothers));
  STOWAGE_TRY(serving.ApplyTo(options));
  STOWAGE_ASSIGN(options.features, ReadFeatureChoice());
  options.engine.registry = ProgramRegistry();
  options.engine.scheduling.strict_budgets = strict_budgets;
  STOWAGE_ASSIGN(options.rest_config, ReadAccess(options.config.client));
  options.rest_config.compresses = false;  // A scheduler is near its API server, whose CPU is scarcer than the network.
  return options;
}

}  // namespace stowage
