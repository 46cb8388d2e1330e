#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/inputs.h"
#include "live/daemon.h"

namespace stowage {

// kube-scheduler's flags, under its names. A flag wins over the config file.
struct DaemonFlags {
  ConfigSource config;
  ClusterSource cluster;
  bool strict_budgets = false;
  std::optional<int64_t> qps;
  std::optional<int64_t> burst;

  std::optional<bool> leader_elect;
  std::string lease_name;
  std::string lease_namespace;
  std::string lease_duration;
  std::string renew_deadline;
  std::string retry_period;

  ServingOptions serving;
  std::optional<int64_t> secure_port;
  std::string authentication_kubeconfig;
  std::string authorization_kubeconfig;
  std::string open_paths;
  bool profiling = false;
  bool disable_metrics = false;

  std::optional<int64_t> verbosity;
  std::string logging_format;

  std::vector<Flag> Flags();
  // Also sets up the log. With `config_is_anothers`, the config's Lease is left to the scheduler that it describes.
  [[nodiscard]] Result<DaemonOptions> Options(bool config_is_anothers) const;

 private:
  Result<> Override(ClientConnection& client) const;
  Result<> Override(LeaderElection& election) const;
  Result<> Disown(SchedulerConfig& theirs) const;
  Result<> ReadServing(DaemonOptions& options) const;
};

}  // namespace stowage
