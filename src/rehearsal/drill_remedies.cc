#include "rehearsal/drill_remedies.h"

#include <algorithm>
#include <map>

#include "rehearsal/workload_edits.h"

namespace stowage {
namespace {

class DrillRemedyFinder {
 public:
  DrillRemedyFinder(const DrillPlayer& player, const Drill& drill, DrillFindings& findings, Effort& effort)
      : player_(player), baseline_(player.baseline()), drill_(drill), findings_(findings), effort_(effort) {}

  void FindAll() {
    FindBudgetRemedies();
    // A lost zone can leave hundreds short for one reason, so the commonest fixes are played once for them all.
    const WorkloadEdit honor = HonorTaints();
    TryTogether(MakeRemedy("spread", honor.summary), {.edit = honor.apply}, [](const DrillFindings::Stuck& stuck) {
      return stuck.obstacle == Obstacle::Kind::kUnschedulable && stuck.template_holder &&
             CountsTaintedNodes(*stuck.template_holder->pod_template.spec);
    });
    TryTogether(MakeRemedy("out-of-service",
                           "once the nodes are known to be off, taint them node.kubernetes.io/out-of-service"),
                {.out_of_service = true},
                [](const DrillFindings::Stuck& stuck) { return stuck.obstacle == Obstacle::Kind::kUnreachable; });
    // Beyond this, all the effort would go to the first few of many workloads.
    constexpr int64_t kMostMissingPods = 2000;
    const bool is_too_large = findings_.result.CountMissingPods() > kMostMissingPods;
    for (Shortfall& shortfall : findings_.result.workloads) {
      if (shortfall.remedies.empty() && !is_too_large) TryAlone(shortfall);
    }
    if (effort_.IsSpent() || is_too_large)
      findings_.result.warnings.emplace_back("not every fix was tried, as there are too many for that");
  }

 private:
  const DrillFindings::Stuck& StuckOf(const Shortfall& shortfall) const {
    return findings_.troubles.at(shortfall.kind + " " + shortfall.name);
  }

  bool Recovers(const Rehearsal& rehearsal, OwnerId workload) const {
    return RunningAfter(drill_, rehearsal, workload) >= rehearsal.owner(workload).running_before;
  }

  template <class MayHelp>
  void TryTogether(const Remedy& remedy, const Amendment& amendment, MayHelp may_help) {
    std::vector<Shortfall*> helped;
    std::vector<OwnerId> workloads;
    for (Shortfall& shortfall : findings_.result.workloads) {
      if (!may_help(StuckOf(shortfall))) continue;
      helped.push_back(&shortfall);
      workloads.push_back(StuckOf(shortfall).workload);
    }
    if (helped.empty() || effort_.IsSpent()) return;
    Rehearsal rehearsal(baseline_);
    player_.Play(rehearsal, drill_, amendment, workloads);
    effort_.Charge(rehearsal);
    for (size_t i = 0; i < helped.size(); ++i) {
      if (Recovers(rehearsal, workloads[i])) helped[i]->remedies.push_back(remedy);
    }
  }

  void TryAlone(Shortfall& shortfall) {
    const DrillFindings::Stuck& stuck = StuckOf(shortfall);
    const auto replay = [&](const Amendment& amendment, const Trouble::Inspect& inspect) {
      Rehearsal rehearsal(baseline_);
      player_.Play(rehearsal, drill_, amendment, {stuck.workload});
      inspect(rehearsal, stuck.workload, Recovers(rehearsal, stuck.workload));
    };
    const Trouble trouble{ObjectMeta::OfKey(shortfall.name).ns, stuck.template_holder, stuck.obstacle,
                          /*is_release=*/false, replay};
    shortfall.remedies = FindRemedies(trouble, baseline_.cluster(), effort_);
  }

  void FindBudgetRemedies() {
    std::map<std::string, std::vector<Remedy>> by_budget;
    for (DrillResult::Blocked& blocked : findings_.result.blocked) {
      if (!blocked.budget) continue;
      const auto [entry, is_new] = by_budget.try_emplace(*blocked.budget);
      if (is_new) entry->second = LoosenBudget(*blocked.budget);
      blocked.remedies = entry->second;
    }
  }

  std::vector<Remedy> LoosenBudget(const std::string& key) {
    const PodDisruptionBudget& stored = *baseline_.cluster().objects().Find<PodDisruptionBudget>(key);
    PodDisruptionBudget one_at_a_time = stored;
    PodDisruptionBudget lenient = stored;
    lenient.always_allows_unhealthy = true;
    std::string change = "maxUnavailable: 1";
    if (stored.min_available && !stored.min_available->percent) {
      one_at_a_time.min_available->value = std::max(0, stored.min_available->value - 1);
      change = "minAvailable: " + one_at_a_time.min_available->ToString();
    } else {
      one_at_a_time.min_available.reset();
      one_at_a_time.max_unavailable = CountOrPercent{.value = 1};
    }
    for (const auto& [budget, words] : {std::pair(lenient, std::string("unhealthyPodEvictionPolicy: AlwaysAllow")),
                                        std::pair(one_at_a_time, change)}) {
      if (effort_.IsSpent()) break;
      Rehearsal rehearsal(baseline_);
      const DrainOutcome outcome = player_.Play(rehearsal, drill_, {.policies = {budget}});
      effort_.Charge(rehearsal);
      const auto is_by_it = [&](const BlockedEviction& each) {
        return each.budget && rehearsal.cluster().budgets()[*each.budget].meta.Key() == key;
      };
      if (std::ranges::none_of(outcome.blocked, is_by_it))
        return {{"budget", fmt::format("Set {} on budget {}{}.", words, key,
                                       words == "minAvailable: 0" ? ", which lets its last pod go down" : "")}};
    }
    return {};
  }

  const DrillPlayer& player_;
  Baseline& baseline_;
  const Drill& drill_;
  DrillFindings& findings_;
  Effort& effort_;
};

}  // namespace

void FindDrillRemedies(const DrillPlayer& player, const Drill& drill, DrillFindings& findings, Effort& effort) {
  DrillRemedyFinder(player, drill, findings, effort).FindAll();
}

}  // namespace stowage
