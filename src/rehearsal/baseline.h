#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "controllers/quota.h"
#include "rehearsal/owner.h"
#include "schedule/scheduler.h"

namespace stowage {

// A budget's pods, as the disruption controller counts them.
struct BudgetHealth {
  int32_t healthy = 0;
  int32_t desired = 0;
  int32_t expected = 0;
  std::optional<OwnerId> lacks_scale;  // An owner without one, where the budget needs it. It then allows nothing.
};

// What all new pods of one template share, or why admission refuses them.
struct Prototype {
  Pod pod;
  std::optional<std::string> refusal;
};
using Prototypes = std::map<std::pair<OwnerId, const Workload*>, Prototype>;

// The cluster that every rehearsal starts from, indexed by owner once, so that a rehearsal costs only what it touches.
class Baseline {
 public:
  // First lets the cluster come to rest, for good: deleted pods go, and pending pods that fit are placed.
  // The ages of pods are judged at `now`.
  Baseline(Scheduler& scheduler, Time now);
  Baseline(const Baseline&) = delete;

  Scheduler& scheduler() const { return scheduler_; }
  Cluster& cluster() const { return scheduler_.cluster(); }
  Time now() const { return now_; }

  std::optional<OwnerId> FindOwner(std::string_view kind, std::string_view ns, std::string_view name) const;
  const std::vector<PodId>& pending() const { return pending_; }
  // Those with fewer pods than they want, which a quota may be holding back.
  const std::vector<OwnerId>& ShortOwnersIn(std::string_view ns) const;
  BudgetHealth HealthOf(BudgetId budget) const;

  // Each of these is worked out when it is first asked for.
  const std::vector<PodId>& PodsIn(std::string_view ns);
  const std::vector<PodId>& UsersOf(const std::string& claim_key);
  bool HasPodsOfScheduler(std::string_view name);
  // The node labels by which the input's volumes of a class are tied to a place. Nothing if it has no such volume.
  const std::optional<std::vector<std::string>>& TopologyKeysOf(const std::string& storage_class);

 private:
  friend class Rehearsal;

  void ComeToRest();
  OwnerId AddOwner(std::string_view kind, std::string_view ns, std::string_view name);
  void IndexWorkloads();
  void IndexPod(PodId id);
  OwnerId OwnerOf(const Pod& pod);
  void SetWanted(OwnerId id);
  void IndexBudgets();

  Scheduler& scheduler_;
  Time now_;
  // A rehearsal changes these two, and puts them back.
  std::deque<Owner> owners_;
  IdVector<PodId, PodState> states_;

  size_t input_pods_ = 0;
  FlatMap<std::string, OwnerId> owner_ids_;
  std::vector<OwnerId> daemon_sets_;
  std::vector<PodId> pending_;
  FlatMap<std::string, std::vector<OwnerId>> short_owners_;
  FlatMap<BudgetId, BudgetHealth> budgets_;

  std::optional<FlatMap<std::string, std::vector<PodId>>> pods_by_namespace_;
  std::optional<FlatMap<std::string, std::vector<PodId>>> pods_by_claim_;
  std::optional<FlatSet<std::string>> scheduler_names_;
  FlatMap<std::string, std::optional<std::vector<std::string>>> topology_keys_;
  // These two serve the rehearsals that change no object.
  std::map<std::string, Quotas, std::less<>> quotas_;
  Prototypes prototypes_;
};

// Whether the kubelet of a node is out of touch, so that it neither starts nor ends a pod.
bool IsUnreachable(const Node& node);

}  // namespace stowage
