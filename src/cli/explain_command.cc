#include "cli/inputs.h"
#include "cli/terminal.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/search_plans.h"
#include "report/explain_report.h"
#include "schedule/batch.h"
#include "schedule/pod_lookup.h"

namespace stowage {
namespace {

class ExplainCommand final : public Command {
 public:
  Usage Describe() override {
    return {"explain",
            "Say where a pod would go, or why it fits nowhere and what would make it fit",
            {"stowage explain shop/db-0", "stowage explain -f dump.json -o json"},
            inputs_.FlagsAfter(
                {{"POD", &names_, "NAMESPACE/NAME...", "The pods to judge, each alone. Default: every pending one"},
                 {"--top", &top_, "N", "How many of the best nodes the table shows. Default: 5"},
                 StrictBudgetsFlag(strict_budgets_)})};
  }

  Result<ExitStatus> Run() override {
    if (top_.value_or(1) < 1) return Fail("--top: use 1 or more");
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config, strict_budgets_));
    std::vector<PodId> pods = names_.empty() ? PendingInQueueOrder(engine->scheduler()) : std::vector<PodId>();
    for (const std::string& name : names_) {
      STOWAGE_ASSIGN(pods.emplace_back(), LookUpPod(engine->cluster(), name));
    }

    Output out = inputs_.OpenOutput();
    out.format() == Format::kTable ? Print(*engine, pods, out) : WriteJson(*engine, pods, out);
    PrintWarnings(engine->TakeWarnings());
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  // Each search models the whole cluster, so replicas share one, and a large cluster gets few.
  Explanation ExplainWithRoom(Engine& engine, PodId pod, GangVerdicts& gangs) {
    constexpr size_t kPodsModelled = 50'000;
    constexpr size_t kMostSearches = 20;
    const Cluster& cluster = engine.cluster();
    Explanation explanation = Explain(engine.scheduler(), pod, &gangs);
    const bool moves_may_help =
        explanation.gang || std::ranges::any_of(explanation.diagnosis.rejections, &Rejection::PodRemovalMayResolve);
    if (!cluster.IsPending(pod) || explanation.skipped || explanation.decision.kind == Decision::Kind::kFits ||
        !moves_may_help)
      return explanation;
    const uint64_t serial = cluster.ClassOf(pod).serial;
    if (!rooms_.contains(serial) && rooms_.size() < kMostSearches && pods_modelled_ < kPodsModelled) {
      pods_modelled_ += cluster.AllPods().size();
      std::optional<Explanation::Room>& room = rooms_[serial];
      if (const std::optional<Plan> plan = PlanRoomFor(engine, pod, *inputs_.Now())) {
        const std::vector<RoomOutcome::Admitted>& admitted = plan->room->admitted;
        const auto own = std::ranges::find(admitted, cluster.pod(pod).meta.Key(), &RoomOutcome::Admitted::pod);
        if (own != admitted.end()) room = {own->node, plan->moves.size()};
      }
    }
    if (const auto* room = FindOrNull(rooms_, serial)) explanation.room = *room;
    return explanation;
  }

  void Print(Engine& engine, const std::vector<PodId>& pods, Output& out) {
    GangVerdicts gangs;
    for (const PodId& pod : pods) {
      if (&pod != pods.data()) out.Line();
      PrintExplanation(engine.cluster(), ExplainWithRoom(engine, pod, gangs), top_.value_or(5), out);
    }
    if (!names_.empty()) return;
    const Cluster& cluster = engine.cluster();
    std::vector<PodId> unstarted = cluster.AllPods();
    std::erase_if(unstarted, [&](PodId pod) { return !cluster.pod(pod).AwaitsStart(); });
    if (unstarted.empty()) {
      if (pods.empty()) out.Line("No pod is pending. Name a running one to see where it would go now.");
      return;
    }
    if (!pods.empty()) out.Line();
    out.Line("Pending, but not for want of a node", Tone::kHeading);
    for (const PodId pod : unstarted)
      out.Line(fmt::format("  {} {}.", cluster.pod(pod).meta.Key(), DescribeState(cluster.pod(pod))));
  }

  void WriteJson(Engine& engine, const std::vector<PodId>& pods, Output& out) {
    out.json().BeginObject().BeginArray("pods");
    GangVerdicts gangs;
    for (const PodId pod : pods) {
      WriteExplanation(engine.cluster(), ExplainWithRoom(engine, pod, gangs), out.json());
      out.FlushJson();
    }
    out.json().EndArray().EndObject();
  }

  Inputs inputs_;
  std::vector<std::string> names_;
  std::optional<int64_t> top_;
  bool strict_budgets_ = false;
  FlatMap<uint64_t, std::optional<Explanation::Room>> rooms_;  // By class.
  size_t pods_modelled_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeExplainCommand() { return std::make_unique<ExplainCommand>(); }

}  // namespace stowage
