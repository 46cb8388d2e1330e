#pragma once

#include "cli/command.h"
#include "live/rebalancing/rebalancing_task.h"

namespace stowage {

// The flags that `rebalance` and `run` share, under the descheduler's names where it has them.
struct RebalancingFlags {
  std::string policy_file;
  std::string wave_timeout;
  bool no_verify = false;
  bool dry_run = false;

  std::vector<Flag> Flags(bool needs_policy);
  // Prints its warnings.
  [[nodiscard]] Result<Policy> ReadPolicyFile() const;
  [[nodiscard]] Result<RebalancingOptions> Options(const SchedulerConfig& config, bool steers) const;
};

// Reads a flag's duration, which may be zero. Empty text gives `fallback`.
[[nodiscard]] Result<Duration> DurationFlag(std::string_view flag, const std::string& text, Duration fallback);

}  // namespace stowage
