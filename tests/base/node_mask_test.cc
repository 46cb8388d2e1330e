#include "base/node_mask.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

namespace stowage {
namespace {

using Members = std::set<size_t>;

NodeMask MaskOf(const Members& members, size_t capacity) {
  NodeMask mask(capacity);
  for (const size_t member : members) mask.Add(IdAt<NodeId>(member));
  return mask;
}

Members MembersOf(const NodeMask& mask) {
  Members members;
  for (const NodeId node : mask) members.insert(Index(node));
  return members;
}

TEST(NodeMask, BehavesAsASet) {
  EXPECT_TRUE(rc::check([] {
    const size_t capacity = *rc::gen::resize(100, rc::gen::inRange<size_t>(1, 9000));
    const auto some = rc::gen::map(
        rc::gen::container<std::vector<size_t>>(rc::gen::resize(100, rc::gen::inRange<size_t>(0, capacity))),
        [](const std::vector<size_t>& drawn) { return Members(drawn.begin(), drawn.end()); });
    const Members a = *some;
    const Members b = *some;
    Members both, either, only_a;
    std::ranges::set_intersection(a, b, std::inserter(both, both.end()));
    std::ranges::set_union(a, b, std::inserter(either, either.end()));
    std::ranges::set_difference(a, b, std::inserter(only_a, only_a.end()));

    const NodeMask mask_a = MaskOf(a, capacity);
    const NodeMask mask_b = MaskOf(b, capacity);
    RC_ASSERT(MembersOf(mask_a & mask_b) == both);
    RC_ASSERT(MembersOf(mask_a | mask_b) == either);
    RC_ASSERT(MembersOf(mask_a - mask_b) == only_a);
    RC_ASSERT(mask_a.Intersects(mask_b) == !both.empty());
    RC_ASSERT(mask_a.IsSubsetOf(mask_b) == only_a.empty());
    RC_ASSERT(mask_a.Count() == a.size());
    std::vector<NodeId> common;
    const auto index = [](NodeId node) { return Index(node); };
    (mask_a | mask_b).ListCommon(mask_b, common);
    RC_ASSERT(std::ranges::equal(common, b, {}, index));
    mask_a.ListCommon(mask_b, common);
    RC_ASSERT(std::ranges::equal(common, both, {}, index));
    size_t rank = 0;
    for (const size_t member : a) {
      RC_ASSERT(Index(mask_a.Nth(rank)) == member);
      ++rank;
    }
  }));
}

}  // namespace
}  // namespace stowage
