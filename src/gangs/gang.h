#pragma once

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "gangs/headcount.h"

// What the rest of the engine asks about gangs. To place one, see schedule/gangs/gang_scheduler.h.
namespace stowage {

// The groups that start together or not at all: usually one, and several where they are linked.
// It is good until a pod or an object is added to the cluster or removed. Placing and unplacing do not void it.
struct Gang {
  std::vector<GroupPtr> groups;  // In order of key.
  size_t min_groups = 1;         // How many of them must reach their minimums.
  // These three add what a CompositePodGroup says to what its groups do.
  std::string required_topology;
  int32_t priority = INT32_MIN;
  Disruption disruption = Disruption::kSingle;
  bool never_preempts = false;
  std::optional<std::string> unusable;  // Why none of its pods may be placed, however many there are.

  // The same for all its members.
  std::string Key() const;
  // "namespace/name", or several joined by " + ".
  std::string Title() const;
  // In any state.
  std::vector<PodId> Members() const;
  // The sum over its groups.
  int32_t Minimum() const;
  std::optional<Time> Created() const;
  // The members that hold a node and are not being deleted.
  size_t CountInPlace(const Cluster& cluster) const;

  // Whether the members that are placed reach every minimum, once those of them that are `leaving` have left.
  bool HasMinimum(const Cluster& cluster, std::span<const PodId> leaving = {}) const;
  // Whether some members are placed, but too few to do any work.
  bool IsStranded(const Cluster& cluster, std::span<const PodId> leaving = {}) const;
};

// Nothing for a pod that is scheduled alone: one in no group, or in a group that has no minimum and no topology.
std::optional<Gang> GangOf(const Cluster& cluster, const PodClass& pod);
inline std::optional<Gang> GangOf(const Cluster& cluster, PodId pod) { return GangOf(cluster, cluster.ClassOf(pod)); }

// Why a placed pod must not be evicted on its own, for the sake of its gang, or nothing.
std::optional<std::string> WhyGangNeeds(const Cluster& cluster, PodId pod);

// Keeps those of `nodes` that are in the domain of `label_key` in which the groups have members. If they have none,
// those that have the label.
void KeepDomainOfMembers(const Cluster& cluster, std::span<const GroupPtr> groups, std::string_view label_key,
                         NodeMask& nodes);

// What the nodes lack of a group's minResources, as "4 cpu", or nothing. Its own members' requests count as free.
std::optional<std::string> LackOfMinResources(const Cluster& cluster, const Group& group);

// A place in the queue: by priority, then stranded gangs first, then by age. Less goes first.
struct QueueRank {
  int64_t priority = 0;
  bool is_stranded = false;
  Time created;  // A manifest has none, and would be created after all that exists.

  static QueueRank Of(const Cluster& cluster, const Gang& gang) {
    return {gang.priority, gang.IsStranded(cluster), gang.Created().value_or(Time::max())};
  }
  bool operator==(const QueueRank&) const = default;
  auto operator<=>(const QueueRank& other) const {
    return std::tie(other.priority, other.is_stranded, created) <=> std::tie(priority, is_stranded, other.created);
  }
};

}  // namespace stowage
