#include <algorithm>

#include "cli/report_file.h"
#include "cli/terminal.h"
#include "cli/workload_inputs.h"
#include "report/deploy_report.h"

namespace stowage {
namespace {

class DeployCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "deploy",
        "Plan where new replicas go: evenly, N to a node, topped up to N, by usage or packed",
        {"stowage deploy -f cluster.yaml --workload web.yaml --replicas 10",
         "stowage deploy --workload edge.yaml --strategy fill --replicas 2 --pin-cpus -o yaml | kubectl create -f -"},
        inputs_.FlagsAround(
            {{"--strategy",
              &strategy_,
              "",
              "Default: even",
              {kDeployStrategyNames.begin(), kDeployStrategyNames.end()}},
             {"--replicas", &replicas_, "N",
              "To add in all; for each, to add to a node; for fill, to have on a node. Default: the workload's"},
             {"--limit", &limit_, "L", "For even, the most replicas on a node; for each and fill, the nodes to use"},
             report_.AsFlag()},
            "A manifest, or a workload of the cluster, as in deploy/web", "")};
  }

  Result<ExitStatus> Run() override {
    if (inputs_.files.empty()) return Fail("name what to deploy with --workload FILE or --workload deploy/NAME");
    STOWAGE_ASSIGN(WorkloadInputs::Loaded loaded, inputs_.Load());
    if (loaded.workloads.size() > 1) {
      return Fail("--workload names both {} and {}; deploy one at a time",
                  loaded.workloads[0].workload_template().Title(), loaded.workloads[1].workload_template().Title());
    }
    Replicas& workload = loaded.workloads[0];
    if (!workload.workload_template().manifest && inputs_.common.output == "yaml")
      return Fail(
          "-o yaml writes whole pods, and Stowage reads only a part of the cluster's; give --workload a manifest");
    const DeployGoal goal{
        IdAt<DeployStrategy>(std::ranges::find(kDeployStrategyNames, strategy_) - kDeployStrategyNames.begin()),
        replicas_.value_or(workload.workload_template().workload.replicas), limit_.value_or(0)};
    if (!replicas_ && goal.replicas == 0)
      return Fail("{} has no replica to add; say how many with --replicas", workload.workload_template().Title());
    if (goal.limit > 0 && goal.strategy != DeployStrategy::kEven && !goal.IsPerNode()) {
      PrintWarnings({fmt::format("--limit has no effect on the {} strategy", strategy_)});
    }
    const Cluster& cluster = loaded.engine->cluster();
    const std::optional before = report_.wanted() ? std::optional(UtilizationBaseline(cluster)) : std::nullopt;
    STOWAGE_ASSIGN(const DeployPlan plan, PlanDeploy(workload, goal));
    PrintWarnings(loaded.engine->TakeWarnings());
    // First, so that no pod goes down a pipe from a command that then fails.
    if (before)
      STOWAGE_TRY(report_.Write(DeployPage(cluster, *before, workload.workload_template(), plan), inputs_.common));

    Output out = inputs_.common.OpenOutput();
    // In a pipe to kubectl, nobody would see it on standard output.
    if (plan.refusal && out.format() == Format::kYaml) PrintError(plan.refusal->message);
    STOWAGE_TRY(ReportDeploy(cluster, workload.workload_template(), plan, inputs_.common.pool_label, out));
    STOWAGE_TRY(out.Finish());
    return plan.refusal ? ExitStatus::kConditionMet : ExitStatus::kAnswered;
  }

 private:
  WorkloadInputs inputs_;
  ReportFile report_;
  std::string strategy_ = "even";
  std::optional<int64_t> replicas_;
  std::optional<int64_t> limit_;
};

}  // namespace

std::unique_ptr<Command> MakeDeployCommand() { return std::make_unique<DeployCommand>(); }

}  // namespace stowage
