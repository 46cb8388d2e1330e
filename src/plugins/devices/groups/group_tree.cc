#include "plugins/devices/groups/group_tree.h"

#include <algorithm>

#include "base/hash.h"
#include "plugins/devices/groups/group_name.h"

namespace stowage {
namespace {

struct NamedLeaf {
  GroupName name;
  GroupTree::Leaf leaf;

  auto Order() const { return std::tuple<bool, size_t>(!name.steps.empty(), leaf.container); }
  bool operator<(const NamedLeaf& other) const {
    if (Order() != other.Order()) return Order() < other.Order();
    return std::tie(name.steps, name.leaf) < std::tie(other.name.steps, other.name.leaf);
  }
};

// Adds the group that `sorted` share down to `depth`, and all within it.
void AddGroup(GroupTree& tree, std::span<NamedLeaf> sorted, size_t depth, size_t parent, uint64_t type) {
  const size_t group = tree.groups.size();
  tree.groups.push_back({.type = type, .parent = parent, .first_leaf = tree.leaves.size()});
  for (; !sorted.empty() && sorted[0].name.steps.size() == depth; sorted = sorted.subspan(1)) {
    GroupTree::Leaf& leaf = tree.leaves.emplace_back(std::move(sorted[0].leaf));
    leaf.type = MixHash(type, HashText(sorted[0].name.leaf));
    leaf.group = group;
  }
  tree.groups[group].own_leaves_end = tree.leaves.size();
  while (!sorted.empty()) {
    const GroupName::Step& step = sorted[0].name.steps[depth];
    const auto end = std::ranges::find_if(sorted, [&](const NamedLeaf& each) {
      return each.leaf.container != sorted[0].leaf.container || each.name.steps[depth] != step;
    });
    AddGroup(tree, {sorted.begin(), end}, depth + 1, group, MixHash(type, HashText(step.kind)));
    sorted = {end, sorted.end()};
  }
  tree.groups[group].end = tree.groups.size();
  tree.groups[group].leaves_end = tree.leaves.size();
}

}  // namespace

GroupTree GroupTree::Of(std::vector<Leaf> leaves) {
  std::vector<NamedLeaf> named;
  named.reserve(leaves.size());
  for (Leaf& leaf : leaves) named.push_back({*GroupName::Parse(leaf.name), std::move(leaf)});
  std::sort(named.begin(), named.end());
  GroupTree tree;
  AddGroup(tree, named, 0, 0, 0);
  return tree;
}

}  // namespace stowage
