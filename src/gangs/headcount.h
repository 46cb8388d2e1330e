#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gangs/groups.h"

namespace stowage {

// Some members of one group, counted against its minimum and those of its roles.
class Headcount {
 public:
  // Nobody, but for the members that have succeeded where those count.
  Headcount(const Cluster& cluster, const Group& group);
  // Those too that hold a node and are not being deleted.
  static Headcount OfPlaced(const Cluster& cluster, const Group& group);

  void Add(PodId member, int32_t delta = 1);

  int32_t total() const { return total_; }
  int32_t succeeded() const { return succeeded_; }
  // How many more members of this role it takes.
  int32_t MissingIn(size_t role) const;
  // How many more it takes in all, if they are of the right roles.
  int32_t Missing() const;
  // "2 of 4 members", or "1 of 2 members in the role ps" where a role falls short.
  std::string Describe() const;

 private:
  void Count(std::optional<size_t> role, int32_t delta);

  const Cluster* cluster_;
  const Group* group_;
  int32_t total_ = 0;
  int32_t succeeded_ = 0;
  std::vector<int32_t> by_role_;
};

// Whether a member holds a node and is not being deleted.
inline bool IsInPlace(const Cluster& cluster, PodId pod) {
  return cluster.NodeOf(pod) && !cluster.ClassOf(pod).terminating;
}

}  // namespace stowage
