#include <algorithm>

#include "base/text.h"
#include "cli/rehearsal_inputs.h"
#include "cli/terminal.h"
#include "report/check_report.h"

namespace stowage {
namespace {

class CheckCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "check",
        "Play a release over the cluster, without changing it, and say whether it would roll out",
        {"helm template web ./chart | stowage check -n shop --release -",
         "stowage check -f dump.json --release manifests/ -o markdown"},
        inputs_.FlagsAfter({
            {"--release", &paths_, "PATH", "The manifests to apply: a file, a folder or -. Repeatable", {}, true},
            {"-n,--namespace", &namespace_, "NAME", "For manifests that name none. Default: the context's, or default"},
            {"--fail-on-displaced", &fail_on_displaced_, "", "Also exit with 1 if another workload ends short"},
            {"--fail-on-warning", &fail_on_warning_, "",
             "Also exit with 1 on a warning about the release, such as a misspelt field"},
        })};
  }

  Result<ExitStatus> Run() override {
    if (Contains(paths_, "-") && Contains(inputs_.common.files, "-"))
      return Fail("-f and --release both read standard input; give one of them a file");
    STOWAGE_ASSIGN(Release release, ReadRelease(paths_, DefaultNamespace(), DefaultSchema()));
    STOWAGE_ASSIGN(Baseline* const baseline, inputs_.Load());
    release.DropDisabledFields(inputs_.common.features);
    CheckResult result = Check(*baseline, release);
    result.warnings.insert(result.warnings.begin(), release.warnings.begin(), release.warnings.end());
    PrintWarnings(result.warnings);

    std::vector<std::string> names = paths_;
    std::ranges::replace(names, "-", "standard input");
    STOWAGE_TRY(
        inputs_.Write([&](Output& out) { ReportCheck(result, out); },
                      [&] { return CheckPage(result, inputs_.Question("The release from " + Join(names, " and "))); }));
    const auto passes = [&](const RolloutVerdict& each) {
      return each.result == RolloutVerdict::Result::kCompletes ||
             (each.result == RolloutVerdict::Result::kUnknown && inputs_.allow_unknown);
    };
    const bool fails = !std::ranges::all_of(result.workloads, passes) || !result.refused.empty() ||
                       !result.stranded.empty() || (!inputs_.allow_unknown && !result.unjudged.empty()) ||
                       (fail_on_displaced_ && !result.displaced.empty());
    if (fail_on_warning_ && !result.warnings.empty()) {
      PrintError("--fail-on-warning: the release has " + Counted(result.warnings.size(), "warning"));
      return ExitStatus::kConditionMet;
    }
    return fails ? ExitStatus::kConditionMet : ExitStatus::kAnswered;
  }

 private:
  static CheckResult Check(Baseline& baseline, const Release& release) {
    ProgressBar progress(release.workloads.size(), {"Checking", "workloads"});
    return CheckRelease(baseline, release, [&] { progress.Advance(1); });
  }

  // A dump has no context, so its answer never depends on who runs the command.
  std::string DefaultNamespace() const {
    if (!namespace_.empty()) return namespace_;
    if (!inputs_.common.files.empty() && !inputs_.common.from_cluster) return "default";
    const Result<RestConfig> rest_config = LoadRestConfig(inputs_.common.cluster);
    return rest_config ? rest_config->default_namespace : "default";
  }

  RehearsalInputs inputs_;
  std::vector<std::string> paths_;
  std::string namespace_;
  bool fail_on_displaced_ = false;
  bool fail_on_warning_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace stowage
