#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/idle_flags.h"
#include "cli/inputs.h"
#include "cli/serving_flags.h"

namespace stowage {

// kube-scheduler's flags, under its names. A flag wins over the config file.
struct DaemonFlags {
  ConfigSource config;
  ClusterSource cluster;
  bool strict_budgets = false;
  std::vector<std::string> emulated_versions;
  std::string longest_unschedulable;
  std::string config_output_file;
  std::string master;
  std::string qps;
  std::optional<int64_t> burst;

  std::optional<bool> leader_elect;
  std::string lock_kind;
  std::string lease_name;
  std::string lease_namespace;
  std::string lease_duration;
  std::string renew_deadline;
  std::string retry_period;

  ServingFlags serving;
  IdleFlags idle;

  std::optional<int64_t> verbosity;
  std::string logging_format;

  std::vector<Flag> Flags();
  // Also sets up the log. With `config_is_anothers`, the config's Lease is left to the scheduler that it describes.
  [[nodiscard]] Result<DaemonOptions> Options(bool config_is_anothers) const;
  // Does what --write-config-to asks.
  [[nodiscard]] Result<> WriteConfig() const;

 private:
  Result<SchedulerConfig> ReadConfig(bool is_anothers) const;
  Result<FeatureChoice> ReadFeatureChoice() const;
  Result<RestConfig> ReadAccess(const ClientConnection& client) const;
  Result<> Override(ClientConnection& client) const;
  Result<> Override(LeaderElection& election) const;
  Result<> Disown(SchedulerConfig& theirs) const;
};

}  // namespace stowage
