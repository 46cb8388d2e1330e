#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cluster/trial.h"
#include "framework/nominees.h"
#include "framework/profile.h"

namespace stowage {

struct SchedulerOptions {
  uint64_t seed = 0;            // For ties.
  bool strict_budgets = false;  // Never break a disruption budget to preempt.
};

struct Decision {
  enum class Kind {
    kFits,           // Place it on `node` with `allocation`.
    kPreempts,       // It fits on `node` once `victims` have gone.
    kAwaitsVictims,  // It is nominated to `node`, where `victims` of an earlier preemption are still terminating.
    kDoesNotFit,     // Diagnose says why.
  };

  Kind kind = Kind::kDoesNotFit;
  NodeId node{};
  AllocationPtr allocation;
  std::vector<PodId> victims;
  int32_t broken_budgets = 0;
};

// What something outside the engine, such as an extender, says of the nodes that a paused decision offered it.
struct OutsideAnswer {
  std::vector<std::string> passing_nodes;
  FlatMap<std::string, int64_t> scores;  // Already weighted. They add to the plugins' total.
};

// Judges one unplaced pod at a time with its own profile, minding the room held for nominated pods.
// It leaves the cluster as it was: the caller carries out a Decision, in a Trial or for good.
// It does not mind a gang's minimum, so pods for which GangOf gives a gang go to the GangScheduler.
class Scheduler {
 public:
  Scheduler(Cluster& cluster, const Profiles& profiles, const Schema& schema, std::vector<Extender> extenders,
            SchedulerOptions options)
      : cluster_(cluster), profiles_(profiles), schema_(schema), extenders_(std::move(extenders)), options_(options) {}

  Cluster& cluster() const { return cluster_; }
  const Profiles& profiles() const { return profiles_; }
  const Schema& schema() const { return schema_; }
  const SchedulerOptions& options() const { return options_; }

  // Why the pod is left alone, or nothing. All that follows is only for pods that are not.
  std::optional<std::string> WhySkipped(const PodClass& pod, bool calls_extenders = false) const;
  const Profile& ProfileOf(PodId pod) const { return *FindProfile(cluster_.ClassOf(pod)); }

  Decision Decide(PodId pod);
  Diagnosis Diagnose(PodId pod);

  // Decide in two halves, for a caller that must ask someone in between. Pause gives the feasible nodes by name, and
  // holds nothing, so other pods may be placed meanwhile. If there are none, Decide says what to do.
  std::vector<std::string> Pause(PodId pod);
  // Filters the passing nodes again, as the cluster now is. It never preempts.
  Decision Resume(PodId pod, const OutsideAnswer& answer);

  // The steps of Decide, for callers with a choice of their own to make.
  void FindNodesThatFit(PodId pod, NodeMask& nodes);
  // The best of the feasible `nodes`, which it narrows to those that tie for best. There must be one.
  NodeId SelectHost(PodId pod, NodeMask& nodes);
  // For a pod that has no node. With `candidates`, it lists there the victims on each node alone, and chooses none.
  Decision Preempt(PodId pod, std::vector<Preemption>* candidates = nullptr);
  // Places the pod on a feasible node, with what its profile reserves for it there.
  void Place(Trial& trial, PodId pod, NodeId node) const;
  // For any pod and node. Volumes, GPUs and cores are set aside only if the pod has a profile, and fits.
  void PlaceRegardless(Trial& trial, PodId pod, NodeId node) const;
  // Places the nominees that outrank or equal `pod` and are bound for one of `nodes`.
  void PlaceNominees(Trial& trial, PodId pod, const NodeMask& nodes) const;

 private:
  // Each step of a decision asks.
  const Profile* FindProfile(const PodClass& pod) const {
    if (std::exchange(last_class_, pod.serial) != pod.serial) last_profile_ = profiles_.Find(pod.spec->scheduler_name);
    return last_profile_;
  }
  Nominees NomineesOf(PodId pod) const { return {cluster_, profiles_, *ProfileOf(pod).framework, pod}; }
  Decision Fit(PodId pod, NodeId node) const;
  NodeId BreakTie(PodId pod, const NodeMask& nodes) const;
  std::vector<PodId> DepartingVictims(PodId pod, NodeId node) const;

  Cluster& cluster_;
  const Profiles& profiles_;
  const Schema& schema_;
  std::vector<Extender> extenders_;
  SchedulerOptions options_;
  mutable uint64_t last_class_ = 0;
  mutable const Profile* last_profile_ = nullptr;
  NodeMask candidates_;  // Kept for its memory.
};

}  // namespace stowage
