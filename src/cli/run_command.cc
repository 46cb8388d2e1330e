#include "cli/daemon_flags.h"
#include "cli/rebalancing_flags.h"
#include "live/scheduling/resizing_task.h"
#include "live/scheduling/scheduling_task.h"
#include "live/signals.h"

namespace stowage {
namespace {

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
    return {
        "run",
        "Schedule a live cluster, in place of kube-scheduler or beside it, and rebalance it by a policy",
        {"stowage run --config scheduler-config.yaml", "stowage run --kubeconfig test.kubeconfig --leader-elect=false",
         "stowage run --rebalance-only --policy policy.yaml --descheduling-interval 5m"},
        std::move(flags)};
  }

  Result<ExitStatus> Run() override {
    const bool rebalances = !rebalancing_.policy_file.empty();
    if (!rebalances && (rebalance_only_ || rebalancing_.dry_run || rebalancing_.no_verify || !interval_.empty() ||
                        !rebalancing_.wave_timeout.empty())) {
      return Fail("the flags for rebalancing need a policy; add --policy FILE");
    }
    const StopSignals signals;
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
    if (!rebalance_only_) STOWAGE_TRY(AddScheduling(*daemon, options.config));
    STOWAGE_TRY(daemon->Run(signals.token()));
    if (rebalance_only_ && task.IsFinished() && task.result().error) return Fail(*task.result().error);
    return ExitStatus::kAnswered;
  }

 private:
  static Result<> AddScheduling(Daemon& daemon, const SchedulerConfig& config) {
    const TaskContext context = daemon.context();
    STOWAGE_ASSIGN(ExtenderClients extenders,
                   MakeExtenderClients(config.extenders, [context] { context.writer.Wake(); }));
    daemon.Add(std::make_unique<SchedulingTask>(context, config, std::move(extenders)));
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
  bool rebalance_only_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace stowage
