#pragma once

#include <vector>

#include "plugins/devices/groups/group_tree.h"

namespace stowage {

// Requests that must hold at the same time, with what the search needs to know of them on any node.
struct RequestTree {
  // Children of one group that ask for exactly the same.
  struct Twins {
    size_t group = 0;  // One of them.
    int64_t count = 0;
  };

  explicit RequestTree(std::vector<GroupTree::Leaf> requests);

  GroupTree tree;
  std::vector<std::vector<Twins>> twins;  // By group.
  // The groups but the root, in a preorder that has the most demanding first, since those have the fewest places to go.
  std::vector<size_t> order;
  bool has_pins = false;
};

}  // namespace stowage
