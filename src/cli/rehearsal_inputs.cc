#include "cli/rehearsal_inputs.h"

#include <algorithm>

#include "base/text.h"
#include "cli/terminal.h"
#include "report/markdown.h"

namespace stowage {

std::vector<Flag> RehearsalInputs::FlagsAfter(std::vector<Flag> own) {
  own.push_back(
      {"--allow-unknown", &allow_unknown, "", "Do not exit with 1 for a workload that the model cannot judge"});
  own.push_back(StrictBudgetsFlag(strict_budgets));
  own.push_back(report.AsFlag());
  std::vector<Flag> flags = common.FlagsAfter(std::move(own));
  std::ranges::find(flags, "-o,--output", &Flag::names)->choices.emplace_back("markdown");
  return flags;
}

Result<Baseline*> RehearsalInputs::Load() {
  STOWAGE_ASSIGN(const SchedulerConfig config, common.config.Read());
  STOWAGE_ASSIGN(const Time now, common.Now());
  STOWAGE_ASSIGN(Snapshot snapshot, common.ReadSnapshot());
  STOWAGE_ASSIGN(Engine* const engine, common.MakeEngine(std::move(snapshot), config, strict_budgets));
  baseline = std::make_unique<Baseline>(engine->scheduler(), now);
  return baseline.get();
}

std::string RehearsalInputs::Question(std::string_view action) const {
  return fmt::format("{} was played on a model of its {}; nothing was changed.", action,
                     Counted(baseline->cluster().nodes().size(), "node"));
}

Result<> RehearsalInputs::Write(const std::function<void(Output&)>& print,
                                const std::function<Page()>& make_page) const {
  PrintWarnings(common.engine->TakeWarnings());
  Output out = common.OpenOutput();
  common.output == "markdown" ? out.Verbatim(RenderMarkdown(common.Annotated(make_page()))) : print(out);
  STOWAGE_TRY(out.Finish());
  return report.wanted() ? report.Write(make_page(), common) : Result<>();
}

}  // namespace stowage
