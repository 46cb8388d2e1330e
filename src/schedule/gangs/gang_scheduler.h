#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schedule/gangs/demand.h"

namespace stowage {

struct GangOptions {
  bool may_preempt = true;
  std::optional<NodeMask> nodes;  // The only ones that it may use. All, by default.
};

// What placing a gang did in a Trial.
struct GangPlacement {
  std::vector<PodId> placed;   // In the order in which they were given. Empty if the gang does not fit.
  std::vector<PodId> victims;  // Most important first. They are unplaced, and charged to their budgets.
  int32_t broken_budgets = 0;
  bool awaits_victims = false;  // All of them are being deleted already.
};

// Why pods of a gang are not placed.
struct GangRefusal {
  std::string message;
  int32_t fitting = 0;        // The members that are placed or fit.
  std::vector<NodeId> nodes;  // Where those of them that are not placed would go.
  // The first member that does not fit beside those that do, and why. Nothing where minResources are what it lacks.
  std::optional<PodId> next;
  Diagnosis diagnosis;
};

// Decides for a whole gang at once. In each call, `pods` are the members that may be placed: unplaced, and not skipped.
class GangScheduler {
 public:
  explicit GangScheduler(Scheduler& scheduler) : scheduler_(scheduler), cluster_(scheduler.cluster()) {}

  // Those `pods`, where every pending member waits for a node.
  std::vector<PodId> PendingMembers(const Gang& gang, bool calls_extenders = false) const;
  // Why the gang is not worth trying: its group is missing or faulty, or it has too few members. Otherwise nothing.
  std::optional<std::string> WhyWaits(const Gang& gang, std::span<const PodId> pods) const;

  // Brings the gang to its minimums, by preemption if free room is not enough, and places its other pods where they
  // fit. All of them lose their nominations. If the minimums cannot be met, it changes nothing.
  GangPlacement Place(Trial& trial, const Gang& gang, std::span<const PodId> pods, const GangOptions& options = {});

  // The rest is for a gang that does not wait, and that Place has turned down.
  GangRefusal Diagnose(const Gang& gang, std::span<const PodId> pods);
  // Where its minimum would go if other pods left: in free room, and then on the nodes that are nearest to being free.
  // Empty if it would not fit even then. `leaving` gets the pods that are in the way.
  std::vector<Site> PlanRoom(const Gang& gang, std::span<const PodId> pods, std::vector<PodId>* leaving = nullptr);

  // For a pod in no gang: a preemption that minds gangs, and that may take victims from any node.
  Decision PreemptAcrossNodes(PodId pod, PostFilterPlugin& plugin);

 private:
  using GroupChoice = std::vector<GroupPtr>;

  // The sets of groups with which the gang could start. There is one, unless it needs only some of its groups.
  std::vector<GroupChoice> ChoicesOf(const Gang& gang, std::span<const PodId> pods) const;
  Headcount CountWith(const Group& group, std::span<const PodId> pods) const;
  bool PlaceGroups(const Gang& gang, const GroupChoice& groups, std::span<const PodId> pods, const NodeMask& nodes,
                   GangPlacement* preemption);

  Scheduler& scheduler_;
  Cluster& cluster_;
};

}  // namespace stowage
