#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/rebalancing_flags.h"
#include "cli/terminal.h"
#include "live/daemon.h"
#include "live/rebalancing/apply_task.h"
#include "live/rebalancing/prometheus.h"
#include "live/signals.h"
#include "rebalance/saved/preview.h"
#include "report/apply_report.h"

namespace stowage {
namespace {

class ApplyCommand final : public Command {
 public:
  Usage Describe() override {
    std::vector<Flag> flags = {
        {"PLAN", &path_, "FILE", "A plan that --save wrote", {}, true},
        {"-y,--yes", &yes_, "", "Do not ask first, even on a terminal"},
        {"--dry-run", &rebalancing_.dry_run, "", "Say which moves still stand, and change nothing"},
        {"-f,--filename", &inputs_.files, "PATH", "With --dry-run, a dump in place of the cluster. Repeatable"},
        {"--wave-timeout", &rebalancing_.wave_timeout, "DURATION",
         "How long a wave waits for ready replacements. Default: 5m"},
        {"-o,--output",
         &inputs_.output,
         "",
         "Default: table. wide lists all, at any width",
         {"table", "wide", "json", "yaml"}}};
    for (const std::vector<Flag>& more : {inputs_.cluster.Flags(), inputs_.config.Flags()})
      flags.insert(flags.end(), more.begin(), more.end());
    return {
        "apply",
        "Carry out a saved plan: each of its moves that still stands, and no other",
        {"stowage shrink --predicted --save plan.yaml && stowage apply plan.yaml", "stowage apply plan.yaml --dry-run"},
        std::move(flags)};
  }

  Result<ExitStatus> Run() override {
    if (!inputs_.files.empty() && !rebalancing_.dry_run)
      return Fail("-f is for --dry-run; a plan is applied to a cluster, as in `stowage apply plan.yaml`");
    STOWAGE_ASSIGN(std::unique_ptr<ByteSource> file, OpenFile(path_));
    STOWAGE_ASSIGN(SavedPlan saved, ReadSavedPlan(std::move(file), path_));
    STOWAGE_TRY(saved.CheckAppliable());
    STOWAGE_ASSIGN(const Policy policy, saved.ReadItsPolicy());
    if (policy.dry_run) return Fail("the plan's policy sets dry-run; plan again with one that does not");
    inputs_.config.keeps_pod_conditions = policy.ReadsPodConditions();
    STOWAGE_TRY(ChooseConfig(saved));
    if (rebalancing_.dry_run) return Preview(saved, policy);
    STOWAGE_ASSIGN(DaemonOptions setup, Setup());
    STOWAGE_ASSIGN(RebalancingOptions options, rebalancing_.Options(setup.config, false));
    options.rest_config = setup.rest_config;
    if (!yes_ && !Confirm(Question(saved, setup.rest_config.server))) {
      PrintError("nothing was changed");
      return ExitStatus::kConditionMet;
    }

    const StopSignals signals;
    ApiServer server(setup.rest_config);
    STOWAGE_ASSIGN(const std::unique_ptr<Daemon> daemon, Daemon::Make(std::move(setup), signals.token()));
    auto owned = std::make_unique<ApplyTask>(daemon->context(), std::move(saved), policy, std::move(options));
    const ApplyTask& task = *owned;
    daemon->Add(std::move(owned));
    const Result<> ran = daemon->Run(signals.token());
    Client client(server);
    Result<AppliedPlan> applied = task.Finish(client);
    if (!applied) return Fail(ran ? applied.error() : ran.error());
    PassResult& pass = applied->pass;
    if (!ran) pass.stopped = ran.error().message;

    Output out = inputs_.OpenOutput();
    out.NameVersion(daemon->context().cluster.features());
    ReportApplied(*applied, out);
    STOWAGE_TRY(out.Finish());
    if (pass.error) return Fail(*pass.error);
    STOWAGE_TRY(ran);
    return StatusAfter(*applied);
  }

 private:
  static ExitStatus StatusAfter(const AppliedPlan& applied) {
    const bool all_are_empty = std::ranges::all_of(applied.nodes, &std::string::empty, &AppliedPlan::Node::held_by);
    const bool is_achieved = all_are_empty && applied.without_room.empty();
    return applied.pass.stopped.empty() && is_achieved ? ExitStatus::kAnswered : ExitStatus::kConditionMet;
  }

  Result<ExitStatus> Preview(const SavedPlan& saved, const Policy& policy) {
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    PlanOptions options{.mode = PlanMode::kPredicted,
                        .now = WallTime(),
                        .samples = SamplePercentsOf(config),
                        .dates_by_newest_sample = !inputs_.files.empty()};
    STOWAGE_ASSIGN(options.prometheus,
                   QueryPrometheus(policy.metrics, [&] { return LoadRestConfig(inputs_.cluster); }, {}));
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config));
    STOWAGE_ASSIGN(const AppliedPlan preview, PreviewPlan(saved, engine->scheduler(), policy, options));
    PrintWarnings(engine->TakeWarnings());
    Output out = inputs_.OpenOutput();
    ReportPreview(preview, out);
    STOWAGE_TRY(out.Finish());
    return StatusAfter(preview);
  }

  // Landings can be judged only with the scheduler's own config.
  Result<> ChooseConfig(const SavedPlan& saved) {
    ConfigSource& source = inputs_.config;
    if (source.file.empty() && source.preset.empty()) {
      if (!saved.config_file.empty())
        return Fail("the plan was made with --config {}; give it here too", saved.config_file);
      source.preset = saved.preset;
    }
    return {};
  }

  Result<DaemonOptions> Setup() const {
    const ConfigSource& source = inputs_.config;
    DaemonOptions setup{.fails_fast = true};
    STOWAGE_ASSIGN(setup.config, source.Read());
    setup.engine.registry = inputs_.registry;
    setup.config.leader_election.enabled = false;
    STOWAGE_ASSIGN(setup.features, source.ReadFeatureChoice());
    STOWAGE_ASSIGN(setup.rest_config, LoadRestConfig(inputs_.cluster));
    return setup;
  }

  static std::string Question(const SavedPlan& saved, std::string_view server) {
    std::set<std::string_view> cordons;
    for (const SavedPlan::FreedNode& node : saved.freed) cordons.insert(node.name);
    for (const Move& move : saved.moves) {
      if (move.strategy == MakeRoomArgs::kName) cordons.insert(move.from);
    }
    const std::string first = saved.Cordons() ? "Cordon " + Counted(cordons.size(), "node") + " and evict" : "Evict";
    return fmt::format("{} up to {} on {}?", first, Counted(saved.moves.size(), "pod"), server);
  }

  Inputs inputs_;
  RebalancingFlags rebalancing_;
  std::string path_;
  bool yes_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeApplyCommand() { return std::make_unique<ApplyCommand>(); }

}  // namespace stowage
