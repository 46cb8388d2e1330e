#include "cli/inputs.h"
#include "cli/terminal.h"
#include "report/schedule_report.h"

namespace stowage {
namespace {

class ScheduleCommand final : public Command {
 public:
  Usage Describe() override {
    return {"schedule",
            "Place the pending pods and new manifests, without changing the cluster",
            {},
            inputs_.FlagsAfter({})};
  }

  Result<ExitStatus> Run() override {
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;
    const Clock::time_point started = Clock::now();
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(SnapshotBuilder builder, inputs_.Decode());
    const Clock::time_point decoded = Clock::now();
    STOWAGE_ASSIGN(Snapshot snapshot, FinishSnapshot(std::move(builder)));
    STOWAGE_ASSIGN(const std::unique_ptr<Engine> engine, Engine::Make(std::move(snapshot), config, inputs_.Options()));
    const BatchResult result = SchedulePending(engine->scheduler());
    PrintWarnings(engine->TakeWarnings());
    Output out = inputs_.OpenOutput();
    ReportSchedule(engine->cluster(), result, {},
                   {Seconds(decoded - started).count(), Seconds(Clock::now() - decoded).count()}, out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  Inputs inputs_;
};

}  // namespace

std::unique_ptr<Command> MakeScheduleCommand() { return std::make_unique<ScheduleCommand>(); }

}  // namespace stowage
