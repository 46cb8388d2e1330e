#include <algorithm>

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/report_file.h"
#include "cli/terminal.h"
#include "controllers/schedule_caveats.h"
#include "controllers/what_if.h"
#include "deploy/growth.h"
#include "model/node_pool.h"
#include "report/parts.h"
#include "report/rehearsal_parts.h"
#include "report/schedule_report.h"

namespace stowage {
namespace {

std::vector<std::string> CaveatsOfOutcome(const Cluster& cluster, const BatchResult& batch,
                                          const FlatSet<std::string>& pending_before) {
  std::vector<std::string> old;
  for (const PodMessage& each : batch.unschedulable) {
    if (std::string key = cluster.pod(each.pod).meta.Key(); pending_before.contains(key)) old.push_back(std::move(key));
  }
  std::vector<std::string> caveats;
  if (!old.empty()) {
    caveats.push_back(fmt::format(
        "the answer includes {} already Pending before this change, such as {}; `stowage check` and `stowage drill` "
        "judge only the change",
        Counted(old.size(), "unschedulable pod"), old[0]));
  }
  const auto preempts_replica = [&](const Placement& placement) {
    return std::ranges::any_of(placement.preempted,
                               [&](PodId pod) { return cluster.pod(pod).meta.Controller() != nullptr; });
  };
  if (std::ranges::any_of(batch.placements, preempts_replica))
    caveats.emplace_back(
        "the replacements of preempted pods are not placed; `stowage check` and `stowage drill` follow them");
  return caveats;
}

class ScheduleCommand final : public Command {
 public:
  Usage Describe() override {
    return {
        "schedule",
        "Place the pending pods and new manifests, without changing the cluster",
        {"stowage schedule -f dump.json -f release.yaml", "stowage schedule --drain pool=old --fail-on-unschedulable",
         "stowage schedule --from-cluster -f release.yaml --add-nodes 2 --like node-7",
         "stowage schedule --scale hpa-max --add-nodes auto --like node-7"},
        inputs_.FlagsAfter(
            inputs_.pods.FlagsAfter(
                {
                    {"--drain", &what_if_.drain, "NODE|SELECTOR",
                     "Lose these nodes first, and place their pods again. Repeatable"},
                    {"--add-nodes", &add_nodes_, "N|auto",
                     "Add N copies of the --like node first, or the fewest that place every pod. The pair is "
                     "repeatable"},
                    {"--like", &like_, "NODE|SELECTOR",
                     "The node that --add-nodes copies. With auto, also its kind in other zones"},
                    {"--scale",
                     &scale_,
                     "",
                     "Raise each workload to its HorizontalPodAutoscaler's maximum first",
                     {"hpa-max"}},
                    {"--explain", &explain_, "", "Say what would make each unschedulable pod fit"},
                    StrictBudgetsFlag(strict_budgets_),
                    {"--fail-on-unschedulable", &fail_on_unschedulable_, "", "Exit with 1 if a pod fits nowhere"},
                    report_.AsFlag(),
                },
                "pods"),
            "the pods that are placed")};
  }

  Result<ExitStatus> Run() override {
    const Stopwatch loading;
    STOWAGE_TRY(PairAddedNodes());
    STOWAGE_ASSIGN(const SchedulerConfig config, inputs_.config.Read());
    STOWAGE_ASSIGN(SnapshotBuilder builder, inputs_.Decode());
    ScheduleOutcome outcome{.load_seconds = loading.Elapsed()};

    const Stopwatch deciding;
    const Schema schema = builder.schema();
    STOWAGE_ASSIGN(Snapshot snapshot, FinishSnapshot(std::move(builder)));
    if (!scale_.empty()) {
      std::vector<std::string> warnings;
      STOWAGE_ASSIGN(outcome.scaled, ScaleToMaxima(schema, snapshot, warnings));
      Warn(warnings);
    }
    const AdmissionCaveats admission = CaveatsOfAdmission(snapshot);
    Warn(admission.warnings);
    outcome.refused_pods = admission.pods;
    outcome.pending_before = PendingBeforeChange(snapshot);
    outcome.pool_label = inputs_.pool_label;
    const FlatSet<std::string> added = inputs_.pods.Narrows() ? AddedPods(snapshot) : FlatSet<std::string>();
    if (!grow_like_.empty()) STOWAGE_TRY(ChooseNewNodes(schema, snapshot, config, outcome));
    STOWAGE_ASSIGN(WhatIfResult changed, ApplyWhatIf(what_if_, schema, snapshot));
    Warn(changed.warnings);
    outcome.unmanaged = std::move(changed.unmanaged);
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config, strict_budgets_));
    const std::optional before =
        report_.wanted() ? std::optional(UtilizationBaseline(engine->cluster())) : std::nullopt;
    outcome.batch = SchedulePending(engine->scheduler());
    if (inputs_.pods.Narrows()) STOWAGE_TRY(KeepChosenPods(engine->cluster(), added, outcome.batch));
    if (explain_) outcome.explanations = ExplainEachClass(engine->scheduler(), outcome.batch.unschedulable);
    for (auto& [pod, reason] : changed.unreplaced)
      outcome.batch.unschedulable.push_back(
          {engine->cluster().AddUnlistedPod(std::move(pod)), "Not replaced: " + reason + "."});
    outcome.decide_seconds = deciding.Elapsed();

    Warn(engine->TakeWarnings());
    Warn(CaveatsOfOutcome(engine->cluster(), outcome.batch, outcome.pending_before));
    // First, since a reader that closes the pipe ends the process.
    if (before) {
      Page page = SchedulePage(engine->scheduler(), *before, outcome);
      page.listings.insert(page.listings.begin(), WarningListing(warnings_))->urgent = true;
      STOWAGE_TRY(report_.Write(page, inputs_));
    }
    STOWAGE_TRY(Report(engine->cluster(), outcome));
    return fail_on_unschedulable_ && !outcome.batch.unschedulable.empty() ? ExitStatus::kConditionMet
                                                                          : ExitStatus::kAnswered;
  }

 private:
  class Stopwatch {
   public:
    double Elapsed() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

   private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  // A report's reader never sees standard error, and these say where the answer may be too hopeful.
  void Warn(const std::vector<std::string>& warnings) {
    PrintWarnings(warnings);
    warnings_.insert(warnings_.end(), warnings.begin(), warnings.end());
  }

  Result<> Report(const Cluster& cluster, const ScheduleOutcome& outcome) const {
    if (inputs_.wants_names()) {
      std::vector<std::string> keys;
      keys.reserve(outcome.batch.placements.size());
      for (const Placement& each : outcome.batch.placements) keys.push_back(cluster.pod(each.pod).meta.Key());
      PrintObjectNames("pod", keys);
      return {};
    }
    Output out = inputs_.OpenOutput();
    ReportSchedule(cluster, outcome, out);
    return out.Finish();
  }

  // All pods compete for room, but only these are reported. A manifest is kept whichever namespace it names, or -n
  // would hide a part of the very change that is asked about.
  Result<> KeepChosenPods(const Cluster& cluster, const FlatSet<std::string>& added, BatchResult& batch) const {
    STOWAGE_ASSIGN(const PodScope scope, inputs_.pods.ScopeIn(cluster));
    const auto is_other = [&](const auto& each) {
      const Pod& pod = cluster.pod(each.pod);
      return !(added.contains(pod.meta.Key()) ? scope.labels.Matches(pod.meta.labels) : scope.Covers(pod));
    };
    std::vector<PodId> victims;
    for (const Placement& each : batch.placements) {
      if (!is_other(each)) continue;
      std::ranges::copy_if(each.preempted, std::back_inserter(victims),
                           [&](PodId victim) { return scope.Covers(cluster.pod(victim)); });
    }
    if (!victims.empty()) {
      PrintWarnings({"pods that --namespace or --selector leaves out would preempt " +
                     JoinSome(NamesByWorkload(cluster, victims), 3)});
    }
    std::erase_if(batch.placements, is_other);
    std::erase_if(batch.unschedulable, is_other);
    std::erase_if(batch.skipped, is_other);
    return {};
  }

  Result<> PairAddedNodes() {
    if (!add_nodes_.empty() && add_nodes_.back() == "auto" && like_.size() > add_nodes_.size())
      add_nodes_.resize(like_.size(), "auto");
    if (like_.size() > add_nodes_.size()) return Fail("--like needs --add-nodes N, to say how many copies to add");
    like_.resize(add_nodes_.size());
    for (size_t i = 0; i < like_.size(); ++i) {
      if (add_nodes_[i] == "auto") {
        if (like_[i].empty()) return Fail("--add-nodes auto needs --like NODE or --like SELECTOR, to say what to copy");
        grow_like_.push_back(like_[i]);
        continue;
      }
      const std::optional<int64_t> count = ParseInteger(add_nodes_[i]);
      if (!count) return Fail("--add-nodes: \"{}\" is not a whole number, nor auto", add_nodes_[i]);
      what_if_.add.push_back({*count, like_[i]});
    }
    return {};
  }

  // Schedules a copy of the snapshot, on an engine that lasts until the next call.
  Result<BatchResult> TryWith(const std::vector<WhatIf::NewNodes>& more, const Schema& schema, Snapshot snapshot,
                              const SchedulerConfig& config) {
    inputs_.engine.reset();
    WhatIf what_if = what_if_;
    what_if.add.insert(what_if.add.end(), more.begin(), more.end());
    STOWAGE_TRY(ApplyWhatIf(what_if, schema, snapshot));
    STOWAGE_ASSIGN(Engine* const engine, inputs_.MakeEngine(std::move(snapshot), config, strict_budgets_));
    return SchedulePending(engine->scheduler());
  }

  // A pod that is preempted has no node either.
  Result<std::vector<WhatIf::NewNodes>> FewestFor(const Schema& schema, const Snapshot& snapshot,
                                                  const SchedulerConfig& config) {
    STOWAGE_ASSIGN(const std::vector<std::string> models, ModelsForGrowth(snapshot.nodes, grow_like_));
    ProgressBar progress(0, {"Tried", "choices of nodes"});
    return FewestNewNodes(models, [&](const std::vector<WhatIf::NewNodes>& more) -> Result<size_t> {
      STOWAGE_ASSIGN(const BatchResult batch, TryWith(more, schema, snapshot, config));
      size_t homeless = batch.unschedulable.size();
      for (const Placement& placement : batch.placements) homeless += placement.preempted.size();
      progress.Advance(1);
      return homeless;
    });
  }

  // Adds them to the what-if.
  Result<> ChooseNewNodes(const Schema& schema, const Snapshot& snapshot, const SchedulerConfig& config,
                          ScheduleOutcome& outcome) {
    STOWAGE_ASSIGN(const std::vector<WhatIf::NewNodes> chosen, FewestFor(schema, snapshot, config));
    outcome.added.emplace();
    for (const WhatIf::NewNodes& each : chosen) {
      const Node& model =
          *std::ranges::find(snapshot.nodes, each.like, [](const Node& node) { return node.meta.name; });
      outcome.added->push_back({each.like, std::string(PoolOf(model, inputs_.pool_label)),
                                std::string(model.meta.labels.Value(kZoneLabel)), each.count});
    }
    if (!chosen.empty() && !outcome.pending_before.empty())
      STOWAGE_TRY(CountNodesForOldPods(chosen, schema, snapshot, config, outcome));
    inputs_.engine.reset();
    what_if_.add.insert(what_if_.add.end(), chosen.begin(), chosen.end());
    return {};
  }

  // One large pod that was Pending anyway can take many nodes, which would be put down to the change.
  Result<> CountNodesForOldPods(const std::vector<WhatIf::NewNodes>& chosen, const Schema& schema, Snapshot snapshot,
                                const SchedulerConfig& config, ScheduleOutcome& outcome) {
    STOWAGE_ASSIGN(const BatchResult batch, TryWith(chosen, schema, snapshot, config));
    std::vector<std::string> placed;
    for (const Placement& each : batch.placements) {
      std::string key = inputs_.engine->cluster().pod(each.pod).meta.Key();
      if (outcome.pending_before.contains(key)) placed.push_back(std::move(key));
    }
    if (placed.empty()) return {};
    std::erase_if(snapshot.pods, [&](const Pod& pod) { return outcome.pending_before.contains(pod.meta.Key()); });
    STOWAGE_ASSIGN(const std::vector<WhatIf::NewNodes> needed, FewestFor(schema, snapshot, config));
    int64_t others = CountAddedNodes(outcome);
    for (const WhatIf::NewNodes& each : needed) others -= each.count;
    if (others > 0) outcome.added_for_old_pods = {others, std::move(placed)};
    return {};
  }

  static bool IsAdded(const Pod& pod) { return pod.meta.IsManifest() && pod.node_name.empty(); }

  static FlatSet<std::string> AddedPods(const Snapshot& snapshot) {
    FlatSet<std::string> keys;
    for (const Pod& pod : snapshot.pods) {
      if (IsAdded(pod)) keys.insert(pod.meta.Key());
    }
    return keys;
  }

  // The stored pods that are Pending, if the question is about a change: a drain, or manifests.
  FlatSet<std::string> PendingBeforeChange(const Snapshot& snapshot) const {
    FlatSet<std::string> keys;
    if (what_if_.drain.empty() && std::ranges::none_of(snapshot.pods, IsAdded)) return keys;
    for (const Pod& pod : snapshot.pods) {
      if (pod.node_name.empty() && !pod.meta.IsManifest()) keys.insert(pod.meta.Key());
    }
    return keys;
  }

  Inputs inputs_;
  ReportFile report_;
  WhatIf what_if_;
  std::vector<std::string> warnings_;
  std::vector<std::string> add_nodes_;
  std::vector<std::string> like_;
  std::vector<std::string> grow_like_;  // Those of `like_` that go with auto.
  std::string scale_;
  bool explain_ = false;
  bool strict_budgets_ = false;
  bool fail_on_unschedulable_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeScheduleCommand() { return std::make_unique<ScheduleCommand>(); }

}  // namespace stowage
