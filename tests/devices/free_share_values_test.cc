#include "plugins/devices/packing/free_share_values.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace stowage {
namespace {

BySize ValuesFor(std::initializer_list<std::pair<size_t, double>> pods_by_share) {
  BySize mix{};
  for (const auto& [share, pods] : pods_by_share) mix[share] = pods;
  return FreeShareValues(mix);
}

TEST(FreeShareValues, AHoleIsWorthTheSharesThatFitInIt) {
  const BySize values = ValuesFor({{30, 7}});
  EXPECT_NEAR(values[29], 0, 3);
  EXPECT_NEAR(values[30], 33, 3);
  EXPECT_NEAR(values[59], 33, 3);
  EXPECT_NEAR(values[90], 100, 3);
  EXPECT_EQ(values[100], 100);
}

TEST(FreeShareValues, AHoleIsWorthNothingWhileItsSharesHaveRoomToSpare) {
  EXPECT_NEAR(ValuesFor({{80, 100}, {20, 10}})[20], 0, 3);
  EXPECT_NEAR(ValuesFor({{80, 10}, {20, 100}})[20], 20, 3);
}

TEST(FreeShareValues, LargerHolesAreWorthMoreWhateverTheMix) {
  for (const BySize& values : {ValuesFor({}), ValuesFor({{99, 1}}), ValuesFor({{1, 1e6}, {47, 3}, {81, 1}})}) {
    EXPECT_EQ(values[0], 0);
    EXPECT_EQ(std::ranges::adjacent_find(values, std::not_fn(std::less())), values.end());
  }
}

}  // namespace
}  // namespace stowage
