#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/trial.h"
#include "rehearsal/baseline.h"
#include "rehearsal/gang_stops.h"

namespace stowage {

// One playing-out of a change, on top of a Baseline. It stands for the API server's store: it holds the pods and their
// owners, keeps the totals, quotas and budgets that follow from them, and wakes the controllers that a change concerns.
// The rules are elsewhere, and Settle runs them. All is undone when it ends. One may be open at a time.
class Rehearsal {
 public:
  // Who deletes a pod.
  enum class By { kItsController, kDisruption };

  struct BudgetChange {
    int32_t healthy = 0;  // Relative to the baseline.
    int32_t lowest = 0;
  };

  explicit Rehearsal(Baseline& baseline)
      : baseline_(baseline), trial_(baseline.cluster()), owner_count_(baseline.owners_.size()) {}
  Rehearsal(const Rehearsal&) = delete;
  ~Rehearsal();

  Baseline& baseline() const { return baseline_; }
  Scheduler& scheduler() const { return baseline_.scheduler(); }
  const Cluster& cluster() const { return baseline_.cluster(); }
  Trial& trial() { return trial_; }

  const Owner& owner(OwnerId id) const { return baseline_.owners_[Index(id)]; }
  Owner& Edit(OwnerId id);
  OwnerId AddOwner(Owner owner);
  OwnerId TopOf(OwnerId id) const;
  // It and all below it.
  std::vector<OwnerId> FamilyOf(OwnerId id) const;
  // The topmost owners that have changed, in the order in which they first did.
  std::vector<OwnerId> ChangedWorkloads() const;
  std::vector<OwnerId> DaemonSets() const;
  // A copy that lasts as long as the rehearsal.
  const Workload* Keep(Workload workload) { return &workloads_.emplace_back(std::move(workload)); }

  const PodState& state(PodId pod) const { return baseline_.states_[pod]; }
  // The pod must have been admitted.
  PodId AddPod(Pod pod, OwnerId owner, const Workload* source);
  // For a pod that the Trial has placed. One with an obstacle does not start.
  void SetBound(PodId pod, Obstacle obstacle = {});
  // For a pod that stays unscheduled for a reason that the scheduler would not give.
  void SetUnplaced(PodId pod, Obstacle obstacle) { obstacles_[pod] = std::move(obstacle); }
  void Delete(PodId pod, By by);
  void NotePreemption(PodId victim, PodId by) {
    Edit(TopOf(state(victim).owner)).preempted_by = TopOf(state(by).owner);
  }
  // Ends a pod at once, wherever it is.
  void End(PodId pod, PodStage stage);
  // Why a bound pod does not run, if that is known.
  const Obstacle* ObstacleOf(PodId pod) const { return FindOrNull(obstacles_, pod); }
  // Those of the input, and the new ones.
  std::vector<PodId> UsersOf(const std::string& claim_key) const;
  size_t pods_made() const { return made_.size(); }
  const GangStops& gang_stops() const { return gang_stops_; }

  // For an object that admission reads. It holds for the pods that are made from then on.
  void SetPolicy(Object object);
  Quotas& QuotasOf(const std::string& ns);
  Prototypes& prototypes() { return is_as_baseline_ && workloads_.empty() ? baseline_.prototypes_ : prototypes_; }
  const std::map<BudgetId, BudgetChange>& budget_changes() const { return budget_changes_; }

  void Wake(OwnerId id);
  // It is woken whenever a quota of its namespace gives something back.
  void AwaitQuota(OwnerId id) { awaiting_quota_.insert(id); }
  std::optional<OwnerId> TakeWoken();
  // Says that pods which fitted nowhere may now fit, even those that were Pending before.
  void NoteNewRoom();
  // The pods for the scheduler to try, and those that wait for a volume. Each may hold pods that have moved on.
  std::vector<PodId>& queue() { return queue_; }
  std::vector<PodId>& awaiting_volumes() { return awaiting_volumes_; }

  // Puts the pods that were Pending before behind the new ones of their priority, to see whether a race decides.
  bool prefers_newer_pods = false;
  std::set<std::string> warnings;

 private:
  void SetState(PodId pod, PodState next);
  void ChargeQuotas(const Pod& pod, PodStage from, PodStage to);
  void ChargeExtendedResources(PodId pod, const PodState& from, const PodState& to);
  void ChargeBudgets(PodId pod, int32_t healthy);
  void WakeQuotaWaiters(std::string_view ns);
  PodId AddToCluster(Pod pod);

  Baseline& baseline_;
  Trial trial_;
  size_t owner_count_;
  std::vector<std::pair<OwnerId, Owner>> saved_owners_;
  FlatSet<OwnerId> edited_;
  std::vector<std::pair<PodId, PodState>> saved_states_;

  std::deque<Workload> workloads_;
  std::vector<PodId> made_;
  bool is_as_baseline_ = true;
  bool queued_earlier_pods_ = false;
  std::map<std::string, Quotas, std::less<>> quotas_;
  Prototypes prototypes_;
  std::map<BudgetId, BudgetChange> budget_changes_;
  GangStops gang_stops_;
  FlatMap<PodId, Obstacle> obstacles_;
  FlatMap<std::string, std::vector<PodId>> new_users_;

  std::deque<OwnerId> woken_;
  FlatSet<OwnerId> is_woken_;
  std::set<OwnerId> awaiting_quota_;
  std::vector<PodId> queue_;
  std::vector<PodId> awaiting_volumes_;
};

}  // namespace stowage
