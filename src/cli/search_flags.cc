#include "cli/search_flags.h"

#include <sched.h>

#include <algorithm>

#include "base/text.h"
#include "cli/rebalancing_flags.h"
#include "cli/terminal.h"
#include "live/signals.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/policy/prices.h"
#include "rebalance/search_plans.h"
#include "report/search_report.h"

namespace stowage {
namespace {

constexpr int64_t kMostThreads = 64;

}  // namespace

// Each thread holds its own copy of the compact model, and many gain little.
size_t UsableCores() {
  constexpr int kMostByDefault = 16;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::clamp(CPU_COUNT(&cores), 1, kMostByDefault) : 1;
}

Flag PricesFlag(std::string& path) {
  return {"--prices", &path, "FILE",
          "Hourly prices by instance type, in CSV or YAML. Default: each node's annotation stowage/hourly-cost"};
}

Result<Prices> ReadPricesFile(const std::string& path) {
  if (path.empty()) return Prices();
  STOWAGE_ASSIGN(std::unique_ptr<ByteSource> file, OpenFile(path));
  return ReadPrices(std::move(file), path);
}

void PrintNamesOfPlan(const Plan& plan) {
  if (plan.shrink) {
    for (const ShrinkOutcome::Row& row : plan.shrink->freed) PrintObjectNames("node", {row.node});
  } else {
    std::vector<std::string> keys;
    keys.reserve(plan.moves.size());
    for (const Move& move : plan.moves) keys.push_back(move.pod);
    PrintObjectNames("pod", keys);
  }
}

std::vector<Flag> SearchFlags::FlagsAfter(std::vector<Flag> own, std::string_view named) {
  own.insert(
      own.end(),
      {{"--max-moves", &max_moves, "N", "The most pods to move. Default: no limit"},
       {"--time-limit", &time_limit, "DURATION", "How long to search. Ctrl-C gives the best so far. Default: 10s"},
       {"--iterations", &iterations, "N", "Search for this many steps instead, with the same result every time"},
       {"--threads", &threads, "N", "How many searches run side by side. Default: one for each core, up to 16"},
       {"--predicted", &predicted, "", "Only plans that another scheduler will complete, for `stowage apply`"},
       {"--policy", &policy_file, "FILE",
        "A DeschedulerPolicy, for its evictor's rules, caps and nodeSelector. It can let pods with an emptyDir move"},
       save.AsFlag(),
       report.AsFlag()});
  return inputs.FlagsAfter(std::move(own), named);
}

Result<> SearchFlags::Prepare(SearchArgs& args) {
  if (iterations && !time_limit.empty()) return Fail("--iterations takes the place of --time-limit; give one of them");
  if (iterations.value_or(1) < 1) return Fail("--iterations: use 1 or more");
  if (max_moves.value_or(0) < 0) return Fail("--max-moves: use 0 or more");
  if (threads.value_or(1) < 1 || threads.value_or(1) > kMostThreads)
    return Fail("--threads: use 1 to {}", kMostThreads);
  STOWAGE_ASSIGN(args.time_limit, DurationFlag("--time-limit", time_limit, args.time_limit));
  if (args.time_limit == Duration::zero()) return Fail("--time-limit: a search needs some time; write one like 10s");
  args.iterations = iterations;
  args.max_moves = max_moves;
  args.pool_label = inputs.pool_label;
  args.may_cordon = true;
  STOWAGE_TRY(save.Check());
  STOWAGE_ASSIGN(config_, inputs.config.Read());
  if (policy_file.empty()) return {};
  STOWAGE_ASSIGN(policy_, ReadPolicy(policy_file));
  if (policy_.profiles.size() > 1) {
    PrintWarnings(
        {fmt::format("{} has several profiles, and only one evictor counts: that of the profile which enables "
                     "this search's strategy, else the first",
                     policy_file)});
  }
  return {};
}

Result<Engine*> SearchFlags::ReadCluster() {
  STOWAGE_ASSIGN(Snapshot snapshot, inputs.ReadSnapshot());
  return inputs.MakeEngine(std::move(snapshot), config_);
}

Result<ExitStatus> SearchFlags::Search(std::string_view command, StrategyArgs args) {
  Engine& engine = *inputs.engine;
  const Policy policy = PolicyForSearch(policy_, std::move(args));
  STOWAGE_ASSIGN(const Time now, inputs.Now());
  const auto search = [&] {
    const StopSignals signals;
    ProgressBar progress(0, {"Searching"});
    return PlanSearch(engine, policy,
                      {.mode = predicted ? PlanMode::kPredicted : PlanMode::kSteered,
                       .now = now,
                       .samples = SamplePercentsOf(config_),
                       .search = {.threads = threads ? static_cast<size_t>(*threads) : UsableCores(),
                                  .seed = engine.scheduler().options().seed,
                                  .interrupt = signals.token(),
                                  .on_progress = std::bind_front(&ProgressBar::Show, &progress)}});
  };
  STOWAGE_ASSIGN(const Plan plan, search());
  PrintWarnings(engine.TakeWarnings());
  STOWAGE_TRY(save.Write(command, plan, policy, inputs));
  if (report.wanted()) STOWAGE_TRY(report.Write(RebalancePage(engine.scheduler(), plan), inputs));
  if (inputs.wants_names()) {
    PrintNamesOfPlan(plan);
    return ExitStatus::kAnswered;
  }
  Output out = inputs.OpenOutput();
  out.format() == Format::kTable ? PrintSearchPlan(engine.cluster(), plan, out) : WriteSearchPlan(plan, out);
  STOWAGE_TRY(out.Finish());
  return ExitStatus::kAnswered;
}

}  // namespace stowage
