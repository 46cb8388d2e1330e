#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plugins/devices/groups/scorers.h"

namespace stowage {

// Group resources as a tree: those that a node has, or those that containers ask for.
// Groups are in preorder, root first, so all that is within a group is one range of groups and one of leaves.
struct GroupTree {
  struct Leaf {
    std::string name;
    int64_t amount = 0;
    std::optional<DeviceScorer> scorer;  // A request without one is judged by the node's.
    size_t container = 0;                // Ids in a request are private to its container.
    std::string pin;                     // The node's resource that a request must map to, if any.

    uint64_t type = 0;  // Equal for names that differ only in their ids.
    size_t group = 0;
  };
  struct Group {
    uint64_t type = 0;
    size_t parent = 0;
    size_t end = 0;  // Just past its last descendant.
    size_t first_leaf = 0;
    size_t own_leaves_end = 0;  // Its own leaves come before those of its children.
    size_t leaves_end = 0;
  };

  std::vector<Group> groups;
  std::vector<Leaf> leaves;

  // The names must be well formed. This fills in each leaf's type and group.
  static GroupTree Of(std::vector<Leaf> leaves);

  template <class Visit>
  void ForEachChild(size_t group, Visit visit) const {
    for (size_t child = group + 1; child < groups[group].end; child = groups[child].end) visit(child);
  }
  std::span<const Leaf> OwnLeaves(size_t group) const {
    return {leaves.data() + groups[group].first_leaf, leaves.data() + groups[group].own_leaves_end};
  }
  std::span<const Leaf> AllLeaves(size_t group) const {
    return {leaves.data() + groups[group].first_leaf, leaves.data() + groups[group].leaves_end};
  }
  size_t IndexOf(const Leaf& leaf) const { return &leaf - leaves.data(); }
};

}  // namespace stowage
