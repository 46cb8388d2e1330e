#include "cli/rebalancing_flags.h"

#include "cli/terminal.h"

namespace stowage {

std::vector<Flag> RebalancingFlags::Flags(bool needs_policy) {
  return {{"--policy,--policy-config-file",
           &policy_file,
           "FILE",
           "A DeschedulerPolicy, its Helm values, or Koordinator's descheduler config",
           {},
           needs_policy},
          {"--no-verify", &no_verify, "", "Pick the pods that the descheduler would, wherever they may land"},
          {"--dry-run", &dry_run, "", "Plan, but evict nothing"},
          {"--wave-timeout", &wave_timeout, "DURATION", "How long a wave waits for ready replacements. Default: 5m"}};
}

Result<Policy> RebalancingFlags::ReadPolicyFile() const {
  STOWAGE_ASSIGN(Policy policy, ReadPolicy(policy_file));
  PrintWarnings(policy.warnings);
  return policy;
}

Result<RebalancingOptions> RebalancingFlags::Options(const SchedulerConfig& config, bool steers) const {
  RebalancingOptions options{.mode = no_verify ? PlanMode::kUnverified
                                     : steers  ? PlanMode::kSteered
                                               : PlanMode::kPredicted,
                             .samples = SamplePercentsOf(config),
                             .dry_run = dry_run};
  STOWAGE_ASSIGN(options.wave_timeout, DurationFlag("--wave-timeout", wave_timeout, options.wave_timeout));
  if (options.wave_timeout == Duration::zero())
    return Fail("--wave-timeout: a wave needs some time; write one like 5m");
  return options;
}

Result<Duration> DurationFlag(std::string_view flag, const std::string& text, Duration fallback) {
  constexpr std::chrono::years kLongest(10);  // Far from where adding it to the clock could overflow.
  if (text.empty()) return fallback;
  const std::optional<Duration> duration = ParseDuration(text);
  if (duration && *duration >= Duration::zero()) return std::min<Duration>(*duration, kLongest);
  return Fail("{}: \"{}\" is not a duration; write one like 90s or 5m", flag, text);
}

}  // namespace stowage
