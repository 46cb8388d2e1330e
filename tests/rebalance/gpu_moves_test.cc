#include "rebalance/scenario.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

// Two pods of 60% must leave a tainted node for one that has this much in use on each of its two cards.
Names MovesOntoCardsUsed(int first, int second) {
  const std::string cluster = GpuNode("from", 2).Taint("retiring") + GpuNode("to", 2) +
                              ShareOnCard("a", 60, "from", 0).OwnedBy("ReplicaSet", "a") +
                              ShareOnCard("b", 60, "from", 1).OwnedBy("ReplicaSet", "b") +
                              ShareOnCard("x", first, "to", 0) + ShareOnCard("y", second, "to", 1);
  return MovesOf(PlanFor(cluster, Running("RemovePodsViolatingNodeTaints", "")));
}

TEST(GpuMoves, AShareMovesOnlyWhereOneCardHasRoomForIt) {
  EXPECT_EQ(MovesOntoCardsUsed(45, 45), Names{});
  EXPECT_EQ(MovesOntoCardsUsed(50, 10), Names{"a>to"});
  EXPECT_EQ(MovesOntoCardsUsed(40, 40), (Names{"a>to", "b>to"}));
}

}  // namespace
}  // namespace stowage::test
