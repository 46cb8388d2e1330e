#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gangs/gang.h"
#include "schedule/scheduler.h"

namespace stowage {

// A pod, and the node that it has or is meant for.
struct Site {
  PodId pod{};
  NodeId node{};
};

// The pods that one decision may place, arranged for the search.
struct Demand {
  // Members that can stand in for each other: of one group and role, with the same spec, annotations and LabelTraits.
  struct Shape {
    std::vector<PodId> pods;
    size_t group = 0;  // Among its part's.
    std::optional<size_t> role;
    std::vector<PodResources::Amount> counted;  // The requests that must be free on a node.
    bool is_local = true;                       // Whether a node's verdict depends only on the pods on that node.
  };
  // The groups that share one choice of a topology domain, or that need none.
  struct Part {
    std::vector<GroupPtr> groups;  // None for a pod that stands alone.
    std::vector<Shape> shapes;     // Largest first.
    std::string required_topology;
    std::string preferred_topology;
  };

  // For `groups`, which are some of the gang's. Those of `pods` that are in other groups are left out.
  static Demand Of(const Scheduler& scheduler, const Gang& gang, std::span<const GroupPtr> groups,
                   std::span<const PodId> pods);
  static Demand OfPod(const Scheduler& scheduler, PodId pod);

  std::vector<Part> parts;
  std::vector<GroupPtr> gang_groups;  // All of its gang's.
  std::string gang_topology;          // Required of all of them together.
  std::vector<PodId> pods;
  bool is_local = true;
  FlatMap<PodId, NodeId> nominations;  // Where its pods were to go, which is tried first.
};

// How many more pods a part must place: so many of each role, and so many of any role of each group.
class Needs {
 public:
  static Needs ForMinimum(const Cluster& cluster, const Demand::Part& part);
  static Needs ForAll(const Cluster& cluster, const Demand::Part& part);

  int64_t total() const { return total_; }
  bool Wants(const Demand::Shape& shape) const;
  // The shape must be wanted.
  void Take(const Demand::Shape& shape);
  // Whether so many pods of each of the part's shapes would be enough.
  bool AreMetBy(const Demand::Part& part, std::span<const int64_t> supply) const;

 private:
  struct OfGroup {
    std::vector<int64_t> roles;
    int64_t any_role = 0;
  };

  std::vector<OfGroup> groups_;
  int64_t total_ = 0;
};

int64_t CountUnplaced(const Cluster& cluster, const Demand::Shape& shape);

}  // namespace stowage
