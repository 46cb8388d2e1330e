#include "cli/daemon_flags.h"
#include "live/scheduling_task.h"
#include "live/signals.h"

namespace stowage {
namespace {

class RunCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "run",
        "Schedule a live cluster, in place of kube-scheduler or beside it",
        {"stowage run --config scheduler-config.yaml", "stowage run --kubeconfig test.kubeconfig --leader-elect=false"},
        flags_.Flags()};
  }

  Result<ExitStatus> Run() override {
    const StopSignals signals;
    STOWAGE_ASSIGN(const DaemonOptions options, flags_.Options());
    STOWAGE_ASSIGN(const std::unique_ptr<Daemon> daemon, Daemon::Make(options));
    daemon->Add(std::make_unique<SchedulingTask>(daemon->workspace(), options.config));
    STOWAGE_TRY(daemon->Run(signals.token()));
    return ExitStatus::kAnswered;
  }

 private:
  DaemonFlags flags_;
};

}  // namespace

std::unique_ptr<Command> MakeRunCommand() { return std::make_unique<RunCommand>(); }

}  // namespace stowage
