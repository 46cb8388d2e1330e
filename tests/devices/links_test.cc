#include "plugins/devices/gpus/links.h"

#include <gtest/gtest.h>

namespace stowage {
namespace {

TEST(PickClosest, TakesTheNarrowestGroupWithTheFewestToSpare) {
  const std::vector<std::vector<int32_t>> paths = {{1, 3}, {0, 0}, {0, 0}, {0, 0}, {0, 1}, {1, 2}, {1, 2}};
  const std::vector<LinkPath> devices(paths.begin(), paths.end());
  const struct {
    size_t count;
    std::vector<size_t> picked;
  } cases[] = {
      {0, {}},
      {1, {4}},
      {2, {5, 6}},
      {3, {1, 2, 3}},
      {4, {1, 2, 3, 4}},
      {5, {0, 1, 2, 3, 4}},
      {6, {1, 2, 3, 4, 5, 6}},
      {7, {0, 1, 2, 3, 4, 5, 6}},
  };
  for (const auto& c : cases) EXPECT_EQ(PickClosest(devices, c.count), c.picked) << c.count;
}

}  // namespace
}  // namespace stowage
