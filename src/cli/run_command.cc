#include <malloc.h>

#include "cli/daemon_flags.h"
#include "cli/rebalancing_flags.h"
#include "cli/terminal.h"
#include "live/scheduling/gangs/group_status_task.h"
#include "live/scheduling/resizing_task.h"
#include "live/scheduling/scheduling_task.h"
#include "live/shadow/shadow_task.h"
#include "live/signals.h"
#include "report/shadow_report.h"

namespace stowage {
namespace {

// Each kind is watched on its own thread. Left alone, glibc gives each thread a heap, and keeps the buffers of its
// first list there for good.
void KeepHeapSmall() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 2);
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
}

class RunCommand final : public Command {
 public:
  Usage Describe() override {
    std::vector<Flag> flags = flags_.Flags();
    for (Flag& flag : rebalancing_.Flags(false)) flags.push_back(std::move(flag));
    flags.push_back(
        {"--descheduling-interval", &interval_, "DURATION",
         "The pause between passes of the policy; 0 makes one pass. Default: 5m, or 0 with --rebalance-only"});
    flags.push_back(
        {"--rebalance-only", &rebalance_only_, "", "Leave scheduling to another scheduler, and predict its choices"});
    flags.push_back(
        {"--shadow", &shadow_, "", "Write nothing, and judge each bind of the scheduler that --config describes"});
    flags.push_back(
        {"-o,--output", &output_, "", "Of the summary of --shadow. Default: table", {"table", "json", "yaml"}});
    flags.push_back({"--gang-reserve-after", &gang_reserve_after_, "DURATION",
                     "How long a gang waits for nodes before freed room is kept for it. Default: 5m"});
    flags.push_back(
        {"--no-group-status", &no_group_status_, "", "Write no PodGroup's status, as beside Volcano's own scheduler"});
    return {
        "run",
        "Schedule a live cluster, in place of kube-scheduler or beside it, and rebalance it by a policy",
        {"stowage run --config scheduler-config.yaml", "stowage run --kubeconfig test.kubeconfig --leader-elect=false",
         "stowage run --shadow --config scheduler-config.yaml",
         "stowage run --rebalance-only --policy policy.yaml --descheduling-interval 5m"},
        std::move(flags)};
  }

  Result<ExitStatus> Run() override {
    KeepHeapSmall();
    const bool rebalances = !rebalancing_.policy_file.empty();
    if (!rebalances && (rebalance_only_ || rebalancing_.dry_run || rebalancing_.no_verify || !interval_.empty() ||
                        !rebalancing_.wave_timeout.empty())) {
      return Fail("the flags for rebalancing need a policy; add --policy FILE");
    }
    STOWAGE_ASSIGN(const Duration reserve_after,
                   DurationFlag("--gang-reserve-after", gang_reserve_after_, kDefaultGangReserveAfter));
    if (shadow_ && rebalances) return Fail("--shadow writes nothing, so it takes no policy; run the two apart");
    if (!shadow_ && !output_.empty())
      return Fail("--output is for the summary of --shadow; the log has --logging-format");
    if (!flags_.config_output_file.empty()) return flags_.WriteConfig().map([] { return ExitStatus::kAnswered; });
    const StopSignals signals;
    if (shadow_) return RunShadow(signals.token());
    STOWAGE_ASSIGN(Policy policy, rebalances ? rebalancing_.ReadPolicyFile() : Policy());
    STOWAGE_ASSIGN(DaemonOptions options, flags_.Options(rebalance_only_));
    options.features.keeps_pod_conditions = policy.ReadsPodConditions();
    STOWAGE_ASSIGN(RebalancingOptions rebalancing, RebalancingOptionsFor(options));
    rebalancing.dry_run |= policy.dry_run;
    if (rebalance_only_) FitToRebalancing(rebalancing, options);
    STOWAGE_ASSIGN(const std::unique_ptr<Daemon> daemon, Daemon::Make(options, signals.token()));

    // It comes first, so that it can steer a replacement before the scheduler sees it.
    auto rebalancer = std::make_unique<RebalancingTask>(daemon->context(), std::move(policy), std::move(rebalancing));
    const RebalancingTask& task = *rebalancer;
    if (rebalances) daemon->Add(std::move(rebalancer));
    if (!rebalance_only_) STOWAGE_TRY(AddScheduling(*daemon, options.config, reserve_after));
    STOWAGE_TRY(daemon->Run(signals.token()));
    if (rebalance_only_ && task.IsFinished() && task.result().error) return Fail(*task.result().error);
    return ExitStatus::kAnswered;
  }

 private:
  Result<ExitStatus> RunShadow(const std::stop_token& stop) {
    flags_.leader_elect = false;  // Whatever the command line that was copied says.
    STOWAGE_ASSIGN(DaemonOptions options, flags_.Options(true));
    STOWAGE_ASSIGN(const std::unique_ptr<Daemon> daemon, Daemon::Make(std::move(options), stop));
    auto owned = std::make_unique<ShadowTask>(daemon->context());
    ShadowTask& shadow = *owned;
    daemon->Add(std::move(owned));
    STOWAGE_TRY(daemon->Run(stop));
    Output out = StandardOutput(FormatNamed(output_));
    out.NameVersion(daemon->context().cluster.features());
    WriteShadowSummary(shadow.Conclude(), out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

  Result<> AddScheduling(Daemon& daemon, const SchedulerConfig& config, Duration gang_reserve_after) const {
    const TaskContext context = daemon.context();
    STOWAGE_ASSIGN(ExtenderClients extenders,
                   MakeExtenderClients(config.extenders, [context] { context.writer.Wake(); }));
    daemon.Add(std::make_unique<SchedulingTask>(context, config, std::move(extenders), gang_reserve_after));
    if (!no_group_status_) daemon.Add(std::make_unique<GroupStatusTask>(context));
    if (context.cluster.features().in_place_pod_vertical_scaling_scheduler_preemption)
      daemon.Add(std::make_unique<ResizingTask>(context));
    return {};
  }

  Result<RebalancingOptions> RebalancingOptionsFor(const DaemonOptions& daemon) const {
    STOWAGE_ASSIGN(RebalancingOptions options, rebalancing_.Options(daemon.config, !rebalance_only_));
    STOWAGE_ASSIGN(options.interval,
                   DurationFlag("--descheduling-interval", interval_, std::chrono::minutes(rebalance_only_ ? 0 : 5)));
    options.rest_config = daemon.rest_config;
    return options;
  }

  // A single pass, or one that evicts nothing, needs no Lease.
  void FitToRebalancing(const RebalancingOptions& rebalancing, DaemonOptions& options) const {
    LeaderElection& election = options.config.leader_election;
    options.fails_fast = rebalancing.interval == Duration::zero();
    if (options.fails_fast || rebalancing.dry_run) election.enabled = flags_.leader_elect.value_or(false);
  }

  DaemonFlags flags_;
  RebalancingFlags rebalancing_;
  std::string interval_;
  std::string gang_reserve_after_;
  bool rebalance_only_ = false;
  bool no_group_status_ = false;
  bool shadow_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace stowage
