#include "cli/inputs.h"
#include "cli/terminal.h"
#include "rebalance/planner.h"
#include "report/rebalance_report.h"

namespace stowage {
namespace {

class RebalanceCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "rebalance",
        "Plan a descheduler policy's evictions, knowing where each pod will land",
        {"stowage rebalance --policy policy.yaml -f cluster.yaml", "stowage rebalance --policy policy.yaml --apply"},
        inputs_.FlagsAfter(
            {{"--policy,--policy-config-file",
              &policy_file_,
              "FILE",
              "A DeschedulerPolicy, bare or in its ConfigMap",
              {},
              true},
             {"--steer", &steer_, "", "Plan as `run --policy` would, holding room for each replacement"},
             {"--no-verify", &no_verify_, "", "Pick the pods that the descheduler would, wherever they may land"},
             {"--all", &all_, "", "List every node, move and kept pod in the table"}})};
  }

  Result<ExitStatus> Run() override {
    if (steer_ && no_verify_) return Fail("--steer chooses landings and --no-verify ignores them; give one of them");
    STOWAGE_ASSIGN(const Policy policy, ReadPolicy(policy_file_));
    PrintWarnings(policy.warnings);
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    PlanOptions options{.mode = no_verify_ ? PlanMode::kUnverified
                                : steer_   ? PlanMode::kSteered
                                           : PlanMode::kPredicted,
                        .samples = SamplePercentsOf(config)};
    STOWAGE_ASSIGN(options.now, inputs_.Now());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    STOWAGE_ASSIGN(const std::unique_ptr<Engine> engine, Engine::Make(std::move(snapshot), config, inputs_.Options()));
    STOWAGE_ASSIGN(const Plan plan, PlanRebalance(engine->scheduler(), policy, options));
    PrintWarnings(engine->TakeWarnings());

    Output out = inputs_.OpenOutput();
    if (out.format() == Format::kTable) {
      PrintPlan(plan, all_, out);
    } else {
      out.json().BeginObject();
      WritePlan(plan, out);
      out.json().EndObject();
    }
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  Inputs inputs_;
  std::string policy_file_;
  bool steer_ = false;
  bool no_verify_ = false;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeRebalanceCommand() { return std::make_unique<RebalanceCommand>(); }

}  // namespace stowage
