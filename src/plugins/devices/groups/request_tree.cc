#include "plugins/devices/groups/request_tree.h"

#include <algorithm>

#include "base/hash.h"

namespace stowage {
namespace {

struct Heft {
  size_t leaves = 0;
  __int128_t amount = 0;
  uint64_t shape = 0;  // Equal for groups that differ only in their ids.

  auto operator<=>(const Heft&) const = default;
};

std::vector<Heft> HeftsOf(const GroupTree& tree) {
  std::vector<Heft> hefts(tree.groups.size());
  for (size_t group = tree.groups.size(); group-- > 1;) {
    Heft& heft = hefts[group];
    for (const GroupTree::Leaf& leaf : tree.OwnLeaves(group)) {
      const uint64_t rule = MixHash(HashText(leaf.pin), leaf.scorer ? static_cast<uint64_t>(*leaf.scorer) : 0);
      heft = {heft.leaves + 1, heft.amount + leaf.amount, heft.shape + MixHash(MixHash(leaf.type, leaf.amount), rule)};
    }
    Heft& parent = hefts[tree.groups[group].parent];
    parent = {parent.leaves + heft.leaves, parent.amount + heft.amount, parent.shape + MixHash(0, heft.shape)};
  }
  return hefts;
}

void OrderChildren(RequestTree& request, const std::vector<Heft>& hefts, size_t group) {
  std::vector<size_t> children;
  request.tree.ForEachChild(group, [&](size_t child) { children.push_back(child); });
  std::ranges::stable_sort(children, [&](size_t a, size_t b) { return hefts[a] > hefts[b]; });
  std::vector<RequestTree::Twins>& twins = request.twins[group];
  for (const size_t child : children) {
    if (twins.empty() || hefts[twins.back().group] != hefts[child]) twins.push_back({.group = child});
    ++twins.back().count;
    request.order.push_back(child);
    OrderChildren(request, hefts, child);
  }
}

}  // namespace

RequestTree::RequestTree(std::vector<GroupTree::Leaf> requests)
    : tree(GroupTree::Of(std::move(requests))),
      twins(tree.groups.size()),
      has_pins(std::ranges::any_of(tree.leaves, [](const GroupTree::Leaf& leaf) { return !leaf.pin.empty(); })) {
  OrderChildren(*this, HeftsOf(tree), 0);
}

}  // namespace stowage
