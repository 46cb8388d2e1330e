#include "cli/daemon_flags.h"

#include <algorithm>
#include <filesystem>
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

}  // namespace

std::vector<Flag> DaemonFlags::Flags() {
  std::vector<Flag> flags = config.Flags();
  std::ranges::move(cluster.Flags(), std::back_inserter(flags));
  flags.insert(
      flags.end(),
      {
          StrictBudgetsFlag(strict_budgets),
          {"--kube-api-qps,--client-connection-qps", &qps, "N",
           "Writes per second; -1 for no limit. Default: the config's, else 50"},
          {"--kube-api-burst,--client-connection-burst", &burst, "N",
           "Writes at once. Default: the config's, else 100"},
          {"--client-connection-kubeconfig", &cluster.kubeconfig, "FILE", "The descheduler's name for --kubeconfig"},
          {"--leader-elect", &leader_elect, "", "Work only while holding a Lease. Default: the config's, else true"},
          {"--leader-elect-resource-name", &lease_name, "NAME",
           "The Lease. Default: the config's, else kube-scheduler"},
          {"--leader-elect-resource-namespace", &lease_namespace, "NAME", "Default: the config's, else kube-system"},
          {"--leader-elect-lease-duration", &lease_duration, "DURATION", "Default: the config's, else 15s"},
          {"--leader-elect-renew-deadline", &renew_deadline, "DURATION", "Default: the config's, else 10s"},
          {"--leader-elect-retry-period", &retry_period, "DURATION", "Default: the config's, else 2s"},
          {"--bind-address", &serving.address, "IP", "Where to serve probes and metrics. Default: 0.0.0.0"},
          {"--secure-port", &secure_port, "PORT", "0 for none. Default: 10259"},
          {"--tls-cert-file", &serving.certificate_file, "FILE", "Default: a self-signed certificate"},
          {"--tls-private-key-file", &serving.key_file, "FILE", "The key of --tls-cert-file"},
          {"--authentication-kubeconfig", &authentication_kubeconfig, "FILE", "Checks the tokens sent to /metrics"},
          {"--authorization-kubeconfig", &authorization_kubeconfig, "FILE", "Checks who may read /metrics"},
          {"--authorization-always-allow-paths", &open_paths, "A,B", "Paths that anyone may read, besides the probes"},
          {"--disable-metrics", &disable_metrics, "", "Serve only the probes"},
          {"--profiling", &profiling, "", "Has no effect: there is no profiling endpoint"},
          {"-v,--v", &verbosity, "N", "2 logs each bind, 6 each request"},
          {"--logging-format", &logging_format, "", "Default: text", {"text", "json"}},
      });
  return flags;
}

Result<> DaemonFlags::Override(ClientConnection& client) const {
  if (qps == 0) return Fail("--kube-api-qps: 0 would allow no writes; use a positive rate, or -1 for no limit");
  if (burst && *burst < 1) return Fail("--kube-api-burst: must be at least 1");
  if (qps) client.qps = static_cast<double>(*qps);
  if (burst) client.burst = static_cast<int32_t>(std::min<int64_t>(*burst, std::numeric_limits<int32_t>::max()));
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

Result<> DaemonFlags::ReadServing(DaemonOptions& options) const {
  const int64_t port = secure_port.value_or(10259);
  if (port < 0 || port > 65535) return Fail("--secure-port: {} is not a port; use 1 to 65535, or 0 for none", port);
  if (serving.certificate_file.empty() != serving.key_file.empty()) {
    return Fail("--tls-cert-file and --tls-private-key-file must be given together");
  }
  options.serves_metrics = !disable_metrics;
  options.serving = serving;
  options.serving.port = static_cast<int>(port);
  for (const std::string_view path : Split(open_paths, ",")) options.open_paths.emplace_back(Trim(path));
  if (!authentication_kubeconfig.empty()) {
    STOWAGE_ASSIGN(options.authentication, LoadRestConfig({authentication_kubeconfig}));
  }
  if (!authorization_kubeconfig.empty()) {
    STOWAGE_ASSIGN(options.authorization, LoadRestConfig({authorization_kubeconfig}));
  }
  return {};
}

Result<DaemonOptions> DaemonFlags::Options(bool config_is_anothers) const {
  ConfigureLog(verbosity.value_or(0), logging_format == "json" ? LogFormat::kJson : LogFormat::kText);
  DaemonOptions options;
  STOWAGE_ASSIGN(options.config, config.Read());
  if (config_is_anothers) STOWAGE_TRY(Disown(options.config));
  STOWAGE_TRY(Override(options.config.client));
  STOWAGE_TRY(Override(options.config.leader_election));
  STOWAGE_TRY(ReadServing(options));
  STOWAGE_ASSIGN(options.features, config.ReadFeatureChoice());
  options.engine.scheduling.strict_budgets = strict_budgets;
  STOWAGE_ASSIGN(options.rest_config, LoadRestConfig({options.config.client.kubeconfig, cluster.context}));
  options.rest_config.compresses = false;  // A scheduler is near its API server, whose CPU is scarcer than the network.
  return options;
}

}  // namespace stowage
