#include <cstdio>

#include "cli/inputs.h"
#include "cli/plan_file.h"
#include "cli/rebalancing_flags.h"
#include "cli/report_file.h"
#include "cli/search_flags.h"
#include "cli/terminal.h"
#include "live/daemon.h"
#include "live/rebalancing/prometheus.h"
#include "live/signals.h"
#include "report/rebalance_report.h"

namespace stowage {
namespace {

class RebalanceCommand final : public Command {
 public:
  Usage Describe() override {
    std::vector<Flag> flags = rebalancing_.Flags(true);
    flags.insert(flags.begin() + 1,
                 {{"--apply", &apply_, "", "Carry the plan out on the cluster, and return when it is done"},
                  {"--steer", &steer_, "", "Plan as `run --policy` would, holding room for each replacement"},
                  save_.AsFlag(),
                  report_.AsFlag()});
    return {"rebalance",
            "Plan a descheduler policy's evictions, knowing where each pod will land",
            {"stowage rebalance --policy examples/policy.yaml",
             "stowage rebalance --policy examples/policy.yaml -f examples/cluster.yaml",
             "stowage rebalance --policy policy.yaml --apply"},
            inputs_.FlagsAfter(inputs_.pods.FlagsAfter(std::move(flags), "pods"), "the pods that move")};
  }

  Result<ExitStatus> Run() override {
    if (steer_ && rebalancing_.no_verify)
      return Fail("--steer chooses landings and --no-verify ignores them; give one of them");
    if (!save_.path.empty() && rebalancing_.no_verify)
      return Fail("`stowage apply` judges each landing, so --save needs a verified plan; leave out --no-verify");
    if (!save_.path.empty() && apply_) return Fail("--save keeps the plan for `stowage apply`; leave out --apply");
    STOWAGE_TRY(save_.Check());
    STOWAGE_ASSIGN(Policy policy, rebalancing_.ReadPolicyFile());
    STOWAGE_ASSIGN(const PodScope chosen, inputs_.pods.Scope());
    for (PolicyProfile& profile : policy.profiles) profile.evictor.chosen = chosen;
    if (apply_ && inputs_.wants_names()) return Fail("-o name would not tell how --apply went; use table or json");
    inputs_.config.keeps_pod_conditions = policy.ReadsPodConditions();
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(const RebalancingOptions options, rebalancing_.Options(config, steer_));
    Output out = inputs_.OpenOutput();
    return apply_ && !options.dry_run ? Apply(std::move(policy), config, options, out)
                                      : Preview(policy, config, options, out);
  }

 private:
  Result<ExitStatus> Preview(const Policy& policy, const SchedulerConfig& config, const RebalancingOptions& given,
                             Output& out) {
    PlanOptions options{.mode = given.mode,
                        .samples = given.samples,
                        .dates_by_newest_sample = !inputs_.files.empty() && inputs_.now.empty()};
    STOWAGE_ASSIGN(options.now, inputs_.Now());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    STOWAGE_ASSIGN(options.prometheus,
                   QueryPrometheus(policy.metrics, [&] { return LoadRestConfig(inputs_.cluster); }, {}));
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config));
    STOWAGE_TRY(inputs_.pods.ScopeIn(engine->cluster()));
    out.NameVersion(inputs_.features);
    options.search = {.threads = UsableCores(), .seed = engine->scheduler().options().seed, .engine = engine};
    STOWAGE_ASSIGN(const Plan plan, PlanRebalance(engine->scheduler(), policy, options));
    PrintWarnings(engine->TakeWarnings());
    STOWAGE_TRY(save_.Write("rebalance", plan, policy, inputs_));
    STOWAGE_TRY(WriteReport(engine->scheduler(), plan));
    if (inputs_.wants_names()) {
      PrintNamesOfPlan(plan);
      return ExitStatus::kAnswered;
    }
    out.format() == Format::kTable ? PrintPlan(engine->cluster(), plan, out) : WritePlan(plan, nullptr, out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

  Result<ExitStatus> Apply(Policy policy, const SchedulerConfig& config, RebalancingOptions options, Output& out) {
    if (!inputs_.files.empty())
      return Fail("--apply acts on the cluster as it is; leave out -f, or leave out --apply to plan on files");
    if (steer_)
      return Fail("only the scheduler can steer a replacement; use `stowage run --policy`, or leave out --steer");
    const StopSignals signals;
    DaemonOptions setup{.config = config, .fails_fast = true};
    setup.config.leader_election.enabled = false;
    STOWAGE_ASSIGN(setup.rest_config, LoadRestConfig(inputs_.cluster));
    STOWAGE_ASSIGN(setup.features, inputs_.config.ReadFeatureChoice());
    STOWAGE_ASSIGN(options.now, inputs_.Now());
    options.rest_config = setup.rest_config;
    bool planned = false;
    options.on_plan = [&](Scheduler& scheduler, const Plan& plan) -> Result<> {
      STOWAGE_TRY(inputs_.pods.ScopeIn(scheduler.cluster()));
      STOWAGE_TRY(inputs_.CheckPoolLabel(scheduler.cluster().nodes()));
      STOWAGE_TRY(WriteReport(scheduler, plan));
      planned = true;
      if (out.format() == Format::kTable) PrintPlan(scheduler.cluster(), plan, out);
      std::fflush(stdout);  // The rest may take minutes.
      return {};
    };
    STOWAGE_ASSIGN(const std::unique_ptr<Daemon> daemon, Daemon::Make(std::move(setup), signals.token()));
    inputs_.features = daemon->context().cluster.features();
    out.NameVersion(inputs_.features);
    auto owned = std::make_unique<RebalancingTask>(daemon->context(), std::move(policy), std::move(options));
    const RebalancingTask& task = *owned;
    daemon->Add(std::move(owned));
    STOWAGE_TRY(daemon->Run(signals.token()));

    PassResult result = task.result();
    if (!task.IsFinished()) result.stopped = "interrupted";
    if (planned) {
      out.format() == Format::kTable ? PrintPassResult(result, out) : WritePlan(result.plan, &result, out);
      STOWAGE_TRY(out.Finish());
    }
    if (result.error) return Fail(*result.error);
    return result.stopped.empty() ? ExitStatus::kAnswered : ExitStatus::kConditionMet;
  }

  Result<> WriteReport(Scheduler& scheduler, const Plan& plan) const {
    return report_.wanted() ? report_.Write(RebalancePage(scheduler, plan), inputs_, &scheduler.cluster()) : Result<>();
  }

  Inputs inputs_;
  ReportFile report_;
  PlanFile save_;
  RebalancingFlags rebalancing_;
  bool apply_ = false;
  bool steer_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeRebalanceCommand() { return std::make_unique<RebalanceCommand>(); }

}  // namespace stowage
