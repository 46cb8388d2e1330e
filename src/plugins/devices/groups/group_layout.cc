#include "plugins/devices/groups/group_layout.h"

#include <algorithm>

#include "plugins/devices/groups/group_name.h"

namespace stowage {
namespace {

std::vector<int32_t> GroupsAround(const GroupTree& tree, size_t group) {
  std::vector<int32_t> around;
  while ((group = tree.groups[group].parent) != 0) around.push_back(static_cast<int32_t>(group));
  std::ranges::reverse(around);
  return around;
}

// The node agent puts every GPU at one depth. Any at another can be asked for only by name.
void FindGpus(GroupLayout& layout) {
  const GroupTree& tree = layout.tree;
  const auto first_that = [&](bool (GroupName::*test)() const) {
    return std::ranges::find_if(tree.leaves,
                                [&](const auto& leaf) { return ((*GroupName::Parse(leaf.name)).*test)(); });
  };
  auto any = first_that(&GroupName::IsCard);
  if (any == tree.leaves.end()) any = first_that(&GroupName::IsOfGpu);
  if (any == tree.leaves.end()) return;
  const GroupName name = *GroupName::Parse(any->name);
  for (size_t i = 0; i + 1 < name.steps.size(); ++i) layout.gpu_levels.push_back(name.steps[i].kind);
  for (const GroupTree::Leaf& leaf : tree.leaves) {
    if (name.IsCard() && leaf.type == any->type)
      layout.gpus.push_back({tree.IndexOf(leaf), GroupsAround(tree, leaf.group)});
  }
}

}  // namespace

GroupLayout::GroupLayout(const NodeDeviceInfo& info) {
  std::vector<GroupTree::Leaf> leaves;
  for (const auto& [name, amount] : info.allocatable) {
    if (!IsGroupResource(name)) continue;
    lists_cards = lists_cards || GroupName::Parse(name)->IsCard();
    if (const std::optional<DeviceScorer> scorer = ScorerFor(name, AmountIn(info.scorer_types, name))) {
      leaves.push_back({.name = name, .amount = amount, .scorer = scorer});
    } else {
      unscored.push_back(name);
    }
  }
  tree = GroupTree::Of(std::move(leaves));
  for (const GroupTree::Leaf& leaf : tree.leaves) {
    leaf_by_name.emplace(leaf.name, tree.IndexOf(leaf));
    used_by_others.push_back(AmountIn(info.used, leaf.name));
    shape = MixHash(MixHash(shape, leaf.type + static_cast<uint64_t>(*leaf.scorer)), MixHash(leaf.group, leaf.amount));
  }
  for (const GroupTree::Group& group : tree.groups) shape = MixHash(shape, group.parent);
  FindGpus(*this);
}

}  // namespace stowage
