#include "rehearsal/check.h"

#include <algorithm>

#include "rehearsal/apply.h"
#include "rehearsal/controllers.h"
#include "rehearsal/obstacles.h"
#include "rehearsal/release_gangs.h"
#include "rehearsal/release_play.h"

namespace stowage {
namespace {

// A workload that the input does not have may be a sign that the wrong question is being asked.
std::optional<std::string> CaveatOfNewWorkload(const Owner& owner, const ObjectStore& objects) {
  if (owner.kind == "Pod") return std::nullopt;
  if (owner.running_before > 0) {
    return fmt::format(
        "the input has pods of {}, but not the workload itself, so it is taken to change. Quotas may be missing too; "
        "`stowage snapshot` saves all that is needed",
        owner.Title());
  }
  if (owner.ns != "default") return std::nullopt;
  for (const auto& [key, other] : objects.All<Workload>()) {
    if (other.kind != owner.kind || other.meta.name != owner.name || other.meta.ns == owner.ns) continue;
    return fmt::format("{} is new; if {} is meant, add -n {}", owner.Title(), other.meta.Key(), other.meta.ns);
  }
  return std::nullopt;
}

class ReleaseCheck {
 public:
  ReleaseCheck(Baseline& baseline, const Release& release)
      : baseline_(baseline),
        release_(release),
        obstacles_(release.workloads.size()),
        merged_(release.workloads.size()) {}

  CheckResult Run(const std::function<void()>& on_progress) && {
    for (const Release::Item& item : release_.workloads) {
      result_.workloads.push_back(
          {.kind = item.workload.kind,
           .name = item.workload.meta.Key(),
           .reason =
               fmt::format("it holds a pod template, but what a {} does with it is not modelled", item.workload.kind)});
    }
    result_.pending_before = baseline_.pending().size();
    if (PlayAsItIs()) FindRaces();
    for (size_t item = 0; item < result_.workloads.size(); ++item) {
      if (result_.workloads[item].result == RolloutVerdict::Result::kStalls) FindRemediesFor(item);
      if (on_progress) on_progress();
    }
    if (effort_.IsSpent())
      result_.warnings.emplace_back("not every fix was tried, as the release is too large for that");
    return std::move(result_);
  }

 private:
  // Returns whether the pods of several workloads were made or placed, so that their order may have mattered.
  bool PlayAsItIs() {
    ReleaseGangs gangs(baseline_.cluster());
    ReleasePlay play(baseline_, release_);
    Rehearsal& rehearsal = play.rehearsal();
    size_t contenders = 0;
    std::optional<size_t> gainers;
    play.Run([&](size_t item, Rehearsal&, OwnerId id,
                 const RolloutProgress& progress) { contenders += Judge(item, rehearsal, id, progress) ? 1 : 0; },
             [&](Release::Turn turn) {
               if (turn == Release::Turn::kBefore) return;  // What a hook has cost for good still shows later.
               gangs.Inspect(rehearsal);
               const size_t count = NoteOtherWorkloads(rehearsal);
               if (!gainers) gainers = count;
             });
    result_.stranded = gangs.stranded();
    WarnOfIdleElasticQuotas(release_, rehearsal);
    result_.refused = release_.invalid;
    for (const RefusedObject& each : play.refused())
      (each.is_certain ? result_.refused : result_.unjudged).push_back(each);
    result_.warnings.assign(rehearsal.warnings.begin(), rehearsal.warnings.end());
    return contenders + gainers.value_or(0) > 1;
  }

  // Returns whether the workload changes.
  bool Judge(size_t item, Rehearsal& rehearsal, OwnerId id, const RolloutProgress& progress) {
    using Result = RolloutVerdict::Result;
    const Owner& owner = rehearsal.owner(id);
    RolloutVerdict& verdict = result_.workloads[item];
    merged_[item] = MergeWithStored(release_.workloads[item].workload, owner.stored);
    if (owner.stored) verdict.changes = DescribeChanges(*owner.stored, merged_[item]);
    if (!owner.stored) verdict.changes = {owner.running_before > 0 ? "not in the input" : "new"};
    if (auto caveat = owner.stored ? std::nullopt : CaveatOfNewWorkload(owner, baseline_.cluster().objects()))
      rehearsal.warnings.insert(std::move(*caveat));
    if (verdict.kind == "CronJob") verdict.changes = {"its next Job"};
    if (owner.kind == "Pod" && owner.newest) verdict.changes.clear();
    verdict.replicas = progress.replicas;
    verdict.updated = progress.updated;
    verdict.running = owner.totals.running;
    const Obstacle obstacle = progress.completes ? Obstacle() : FindObstacle(rehearsal, id);
    obstacles_[item] = obstacle.kind;
    verdict.reason = obstacle.reason;
    verdict.result = !obstacle                                   ? Result::kCompletes
                     : obstacle.kind == Obstacle::Kind::kUnknown ? Result::kUnknown
                                                                 : Result::kStalls;
    return !verdict.changes.empty();
  }

  // Keeps the worst that is seen of each. Returns how many of them gained pods.
  size_t NoteOtherWorkloads(Rehearsal& rehearsal) {
    size_t gainers = 0;
    for (const OwnerId id : rehearsal.ChangedWorkloads()) {
      const Owner& owner = rehearsal.owner(id);
      const auto is_in_release = [&](OwnerId each) { return rehearsal.owner(each).is_released; };
      if (std::ranges::any_of(rehearsal.FamilyOf(id), is_in_release)) continue;
      gainers += owner.totals.running > owner.fewest_running ? 1 : 0;
      if (owner.totals.running >= owner.running_before) continue;
      const auto listed = std::ranges::find_if(result_.displaced, [&](const Shortfall& each) {
        return each.kind == owner.kind && each.name == owner.Key();
      });
      if (listed != result_.displaced.end()) {
        if (listed->running <= owner.totals.running) continue;
        result_.displaced.erase(listed);
      }
      const std::string cause =
          owner.preempted_by ? fmt::format("{} preempts it; ", rehearsal.owner(*owner.preempted_by).Title()) : "";
      const std::string reason = cause + FindObstacle(rehearsal, id).reason;
      // A static pod outlives its mirror.
      if ((owner.kind == "Node" || owner.kind == "Pod") && BelongsToNodes(rehearsal, id)) {
        rehearsal.warnings.insert(fmt::format("{} ends with fewer pods: {}", owner.Title(), reason));
      } else {
        const int32_t replicas = owner.kind == "DaemonSet" && owner.HasTemplate()
                                     ? static_cast<int32_t>(DaemonNodesOf(rehearsal, id).Count())
                                     : ReplicasOf(owner);
        result_.displaced.push_back({owner.kind, owner.Key(), replicas, owner.totals.running, reason});
      }
    }
    std::ranges::sort(result_.displaced, IsWorse);
    return gainers;
  }

  void FindRaces() {
    using Result = RolloutVerdict::Result;
    std::vector<std::string> stalls(result_.workloads.size());
    ReleasePlay play(baseline_, release_);
    play.Reverse();
    play.Run([&](size_t item, Rehearsal& rehearsal, OwnerId id, const RolloutProgress& progress) {
      stalls[item] = progress.completes ? "" : FindObstacle(rehearsal, id).reason;
    });
    for (size_t item = 0; item < stalls.size(); ++item) {
      RolloutVerdict& verdict = result_.workloads[item];
      if (verdict.result != (stalls[item].empty() ? Result::kStalls : Result::kCompletes)) continue;
      verdict.result = Result::kRace;
      verdict.reason =
          "a race with other pods decides; if it loses, " + (stalls[item].empty() ? verdict.reason : stalls[item]);
    }
  }

  void FindRemediesFor(size_t item) {
    const auto replay = [&](const Amendment& amendment, const Trouble::Inspect& inspect) {
      ReleasePlay play(baseline_, release_);
      play.Amend(amendment, item);
      play.Run([&](size_t visited, Rehearsal& rehearsal, OwnerId id, const RolloutProgress& progress) {
        if (visited == item) inspect(rehearsal, id, progress.completes);
      });
    };
    const Trouble trouble{merged_[item].meta.ns, &merged_[item], obstacles_[item], /*is_release=*/true, replay};
    result_.workloads[item].remedies = FindRemedies(trouble, baseline_.cluster(), effort_);
  }

  Baseline& baseline_;
  const Release& release_;
  CheckResult result_;
  std::vector<Obstacle::Kind> obstacles_;
  std::vector<Workload> merged_;
  Effort effort_;
};

}  // namespace

CheckResult CheckRelease(Baseline& baseline, const Release& release, const std::function<void()>& on_progress) {
  return ReleaseCheck(baseline, release).Run(on_progress);
}

}  // namespace stowage
