#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "cli/inputs.h"
#include "cli/report_file.h"
#include "cli/terminal.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/search_plans.h"
#include "report/explain_report.h"
#include "report/html/explain_page.h"
#include "report/parts.h"
#include "report/table.h"
#include "schedule/batch.h"
#include "schedule/pod_lookup.h"

namespace stowage {
namespace {

class ExplainCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "explain",
        "Say where a pod would go, or why it fits nowhere and what would make it fit",
        {"stowage explain deploy/web -n shop", "stowage explain shop/db-0", "stowage explain -f dump.json -o json"},
        inputs_.FlagsAfter(inputs_.pods.FlagsAfter(
                               {{"NAME", &names_, "...",
                                 "Pods or workloads, as in shop/db-0, deploy/web or web. Default: every pending pod"},
                                {"--top", &top_, "N", "How many of the best nodes the table shows. Default: 5"},
                                StrictBudgetsFlag(strict_budgets_),
                                report_.AsFlag()},
                               "pods"),
                           "the pods")};
  }

  Result<ExitStatus> Run() override {
    if (top_.value_or(1) < 1) return Fail("--top: use 1 or more");
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(Snapshot snapshot, inputs_.ReadSnapshot());
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config, strict_budgets_));
    STOWAGE_ASSIGN(const std::vector<PodId> pods, ChoosePods(engine->scheduler()));
    if (report_.wanted()) STOWAGE_TRY(report_.Write(MakePage(*engine, pods), inputs_));
    if (inputs_.wants_names()) {
      PrintObjectNames("pod", KeysOf(engine->cluster(), pods));
      return ExitStatus::kAnswered;
    }

    Output out = inputs_.OpenOutput();
    out.format() == Format::kTable ? Print(*engine, pods, out) : WriteJson(*engine, pods, out);
    PrintWarnings(engine->TakeWarnings());
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  // Of a workload's pods, those in trouble are the ones that people mean.
  static std::vector<PodId> MostTroubled(const Cluster& cluster, const std::vector<PodId>& pods) {
    std::vector<PodId> waiting;
    std::ranges::copy_if(pods, std::back_inserter(waiting),
                         [&](PodId pod) { return cluster.IsPending(pod) || cluster.pod(pod).AwaitsStart(); });
    return waiting.empty() ? pods : waiting;
  }

  Result<std::vector<PodId>> ChoosePods(const Scheduler& scheduler) {
    const Cluster& cluster = scheduler.cluster();
    STOWAGE_ASSIGN(scope_, inputs_.pods.ScopeIn(cluster));
    if (!names_.empty() && !inputs_.pods.selector.empty())
      return Fail("names and --selector both choose pods; give one of them");
    if (names_.empty()) {
      std::vector<PodId> pods = inputs_.pods.selector.empty() ? PendingInQueueOrder(scheduler) : cluster.AllPods();
      std::erase_if(pods, [&](PodId pod) { return !scope_.Covers(cluster.pod(pod)) || cluster.pod(pod).IsFinished(); });
      return MostTroubled(cluster, pods);
    }
    std::vector<PodId> pods;
    for (const std::string& name : SeparateNames(cluster, names_, inputs_.pods.Namespace())) {
      STOWAGE_ASSIGN(const std::vector<PodId> found, LookUpPods(cluster, name, inputs_.pods.Namespace()));
      if (found.size() == 1) named_.insert(found[0]);
      for (const PodId pod : MostTroubled(cluster, found)) pods.push_back(pod);
    }
    return pods;
  }

  // The replicas of one workload that would get one answer. A pod that was asked for by name gets its own.
  std::vector<WorkloadPods> GroupLikeReplicas(const Cluster& cluster, const std::vector<PodId>& pods,
                                              bool each_alone) const {
    std::vector<WorkloadPods> groups;
    std::map<std::tuple<WorkloadName, uint64_t, bool, bool>, size_t> positions;
    for (const PodId pod : pods) {
      WorkloadName workload = TopOwnerOf(cluster.pod(pod), cluster.objects());
      size_t at = groups.size();
      if (!each_alone && !named_.contains(pod) && !cluster.NominationOf(pod)) {
        const std::tuple kind(workload, cluster.ClassOf(pod).serial, cluster.IsPending(pod),
                              cluster.pod(pod).AwaitsStart());
        at = positions.try_emplace(kind, at).first->second;
      }
      if (at == groups.size()) groups.push_back({std::move(workload)});
      groups[at].pods.push_back(pod);
    }
    return groups;
  }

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
    const Cluster& cluster = engine.cluster();
    const std::vector<WorkloadPods> groups = GroupLikeReplicas(cluster, pods, out.lists_all());
    GangVerdicts gangs;
    Table summary({"WORKLOAD", "PODS", "IN SHORT"});
    for (const WorkloadPods& group : groups) {
      if (&group != groups.data()) out.Line();
      if (group.pods.size() > 1) {
        out.Line(fmt::format("{} has {} such pods. This is the first, judged alone; --all explains each.",
                             group.workload.Title(), group.pods.size()),
                 Tone::kFaint);
      }
      const Explanation explanation = ExplainWithRoom(engine, group.pods[0], gangs);
      PrintExplanation(cluster, explanation, top_.value_or(5), out);
      summary.Add({group.workload.Key(), std::to_string(group.pods.size()), SumUp(cluster, explanation)});
    }
    if (groups.size() > 1) {
      out.Line();
      summary.Print(out);
    }
    if (CoversAllPending()) PrintUnstarted(cluster, !pods.empty(), out);
  }

  bool CoversAllPending() const { return names_.empty() && inputs_.pods.selector.empty(); }

  std::vector<PodId> UnstartedPods(const Cluster& cluster) const {
    std::vector<PodId> pods = cluster.AllPods();
    std::erase_if(pods, [&](PodId pod) { return !cluster.pod(pod).AwaitsStart() || !scope_.Covers(cluster.pod(pod)); });
    return pods;
  }

  Page MakePage(Engine& engine, std::vector<PodId> pods) {
    if (CoversAllPending()) std::ranges::copy(UnstartedPods(engine.cluster()), std::back_inserter(pods));
    std::vector<ExplainedPods> groups;
    GangVerdicts gangs;
    for (const WorkloadPods& group : GroupLikeReplicas(engine.cluster(), pods, /*each_alone=*/false))
      groups.push_back({group, ExplainWithRoom(engine, group.pods[0], gangs)});
    return ExplainPage(engine.cluster(), groups);
  }

  void PrintUnstarted(const Cluster& cluster, bool follows_others, Output& out) const {
    const std::vector<PodId> unstarted = UnstartedPods(cluster);
    if (unstarted.empty()) {
      if (!follows_others) out.Line("No pod is pending. Name a running one to see where it would go now.");
      return;
    }
    if (follows_others) out.Line();
    out.Line("Pending, but not for want of a node", Tone::kHeading);
    for (const PodId pod : unstarted)
      out.Line(fmt::format("  {} {}.", cluster.pod(pod).meta.Key(), DescribeState(cluster.pod(pod))), Tone::kPlain, 4);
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
  ReportFile report_;
  std::vector<std::string> names_;
  PodScope scope_;
  FlatSet<PodId> named_;
  std::optional<int64_t> top_;
  bool strict_budgets_ = false;
  FlatMap<uint64_t, std::optional<Explanation::Room>> rooms_;  // By class.
  size_t pods_modelled_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeExplainCommand() { return std::make_unique<ExplainCommand>(); }

}  // namespace stowage
