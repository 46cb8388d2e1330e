#include "cli/inputs.h"
#include "cli/report_file.h"
#include "cli/search_flags.h"
#include "cli/terminal.h"
#include "report/status_report.h"

namespace stowage {
namespace {

class StatusCommand final : public Command {
 public:
  Usage Describe() override {
    return {"status",
            "Show each pool and zone, and what is stuck or at risk",
            {"stowage status", "stowage status -f dump.json -n shop",
             "stowage status --prices prices.csv --report status.html"},
            inputs_.FlagsAfter(inputs_.pods.FlagsAfter({PricesFlag(prices_), report_.AsFlag()}, "risks"))};
  }

  Result<ExitStatus> Run() override {
    STOWAGE_ASSIGN(const Prices prices, ReadPricesFile(prices_));
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config));
    const Cluster& cluster = engine->cluster();
    STOWAGE_ASSIGN(const PodScope scope, inputs_.pods.ScopeIn(cluster));

    ClusterStatus status{SurveyNodes(cluster, inputs_.pool_label, prices), dra::UseOfPools(cluster)};
    status.is_of_files = !inputs_.files.empty();
    status.ns = inputs_.pods.Namespace();
    status.selector = inputs_.pods.selector;
    Page nodes = report_.wanted() ? PageOfNodes(cluster) : Page();
    status.risks = FindRisks(engine->scheduler(), scope);
    PrintWarnings(engine->TakeWarnings());
    if (report_.wanted()) STOWAGE_TRY(report_.Write(StatusPage(status, std::move(nodes)), inputs_));
    Output out = inputs_.OpenOutput();
    ReportStatus(status, out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  static Page PageOfNodes(const Cluster& cluster) {
    const UtilizationBaseline now(cluster);
    Page page{.loads = {now.Requests(cluster)}};
    now.AddFigures(cluster, page);
    now.AddGpus(cluster, page);
    return page;
  }

  Inputs inputs_;
  ReportFile report_;
  std::string prices_;
};

}  // namespace

std::unique_ptr<Command> MakeStatusCommand() { return std::make_unique<StatusCommand>(); }

}  // namespace stowage
