#include "cli/inputs.h"
#include "cli/report_file.h"
#include "cli/terminal.h"
#include "controllers/what_if.h"
#include "report/schedule_report.h"

namespace stowage {
namespace {

class ScheduleCommand final : public Command {
 public:
  Usage Describe() override {
    return {"schedule",
            "Place the pending pods and new manifests, without changing the cluster",
            {"stowage schedule -f dump.json -f release.yaml",
             "stowage schedule --drain topology.kubernetes.io/zone=eu-1a --fail-on-unschedulable",
             "stowage schedule --from-cluster -f release.yaml --add-nodes 2 --like node-7"},
            inputs_.FlagsAfter({
                {"--drain", &what_if_.drain, "NODE|SELECTOR",
                 "Lose these nodes first, and place their pods again. Repeatable"},
                {"--add-nodes", &add_nodes_, "N", "Add N copies of the --like node first"},
                {"--like", &what_if_.like, "NODE", "The node that --add-nodes copies"},
                {"--explain", &explain_, "", "Say what would make each unschedulable pod fit"},
                StrictBudgetsFlag(strict_budgets_),
                {"--fail-on-unschedulable", &fail_on_unschedulable_, "", "Exit with 1 if a pod fits nowhere"},
                report_.AsFlag(),
            })};
  }

  Result<ExitStatus> Run() override {
    const Stopwatch loading;
    if (!what_if_.like.empty() && !add_nodes_) return Fail("--like needs --add-nodes N, to say how many copies to add");
    what_if_.add_nodes = add_nodes_.value_or(0);
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(SnapshotBuilder builder, inputs_.Decode());
    ScheduleOutcome outcome{.load_seconds = loading.Elapsed()};

    const Stopwatch deciding;
    const Schema schema = builder.schema();
    STOWAGE_ASSIGN(Snapshot snapshot, FinishSnapshot(std::move(builder)));
    STOWAGE_ASSIGN(outcome.unmanaged, ApplyWhatIf(what_if_, schema, snapshot));
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config, strict_budgets_));
    const std::optional before =
        report_.wanted() ? std::optional(UtilizationBaseline(engine->cluster())) : std::nullopt;
    outcome.batch = SchedulePending(engine->scheduler());
    if (explain_) outcome.explanations = ExplainEachClass(engine->scheduler(), outcome.batch.unschedulable);
    outcome.decide_seconds = deciding.Elapsed();

    PrintWarnings(engine->TakeWarnings());
    Output out = inputs_.OpenOutput();
    ReportSchedule(engine->cluster(), outcome, out);
    STOWAGE_TRY(out.Finish());
    if (before) STOWAGE_TRY(report_.Write(SchedulePage(engine->scheduler(), *before, outcome), inputs_));
    return fail_on_unschedulable_ && !outcome.batch.unschedulable.empty() ? ExitStatus::kConditionMet
                                                                          : ExitStatus::kAnswered;
  }

 private:
  class Stopwatch {
   public:
    double Elapsed() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

   private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  Inputs inputs_;
  ReportFile report_;
  WhatIf what_if_;
  std::optional<int64_t> add_nodes_;
  bool explain_ = false;
  bool strict_budgets_ = false;
  bool fail_on_unschedulable_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeScheduleCommand() { return std::make_unique<ScheduleCommand>(); }

}  // namespace stowage
