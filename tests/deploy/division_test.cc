#include "deploy/division.h"

#include <algorithm>
#include <random>

#include "support/test_cluster.h"
#include "syntax/config_file.h"

namespace stowage::test {
namespace {

TEST(Division, MatchesEveryVector) {
  const std::vector<Document> vectors = Unwrap(ReadDocuments("tests/deploy/vectors/division.jsonl"));
  ASSERT_EQ(vectors.size(), 200);
  for (const Document& vector : vectors) {
    const Field input = Field(vector)["input"];
    const Field expected = Field(vector)["expected"];
    SCOPED_TRACE(input.Where());
    const std::vector<NodeRoom> nodes = DecodeEach(input["nodes"], [](Field node) {
      return NodeRoom{*node["capacity"].Int(), *node["count"].Int(), node["usage"].Number().value_or(0),
                      node["rate"].Number().value_or(0)};
    });
    const auto added = Divide({IdAt<DeployStrategy>(*input["strategy"].OneOf(kDeployStrategyNames)),
                               *input["need"].Int(), *input["limit"].Int()},
                              nodes);
    ASSERT_EQ(added ? "" : added.error().Code(), expected["error"].Text());
    if (!added) continue;
    std::vector<int64_t> totals;
    for (const Field node : input["nodes"].Items()) {
      const size_t i = totals.size();
      totals.push_back(nodes[i].existing + (*added)[i]);
      if (expected["deploy"]) {
        EXPECT_EQ((*added)[i], expected["deploy"][node["name"].Text()].Int().value_or(0));
      }
    }
    std::ranges::sort(totals);
    EXPECT_EQ(totals, DecodeEach(expected["totals"], [](Field total) { return *total.Int(); }));
  }
}

TEST(Division, EqualsGoingOneReplicaAtATime) {
  std::mt19937_64 random(1);
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  for (int round = 0; round < 600; ++round) {
    const std::array strategies = {DeployStrategy::kEven, DeployStrategy::kGlobal, DeployStrategy::kDrained};
    const DeployGoal goal{strategies.at(round % 3), 1 + below(25), below(9)};
    std::vector<NodeRoom> nodes(below(8));
    for (NodeRoom& node : nodes) {
      node = {below(10), below(6), static_cast<double>(below(8)) / 8, static_cast<double>(1 + below(4)) / 64};
    }
    std::vector<int64_t> added(nodes.size());
    int64_t placed = 0;
    for (; placed < goal.replicas; ++placed) {
      std::vector<std::pair<NodeRank, size_t>> open;
      for (size_t i = 0; i < nodes.size(); ++i) {
        if (added[i] < std::min(nodes[i].capacity, AllowanceOf(goal, nodes[i]))) {
          open.emplace_back(RankOf(goal.strategy, nodes[i], added[i]), i);
        }
      }
      if (open.empty()) break;
      ++added[std::ranges::min(open).second];
    }
    const auto division = Divide(goal, nodes);
    ASSERT_EQ(division.has_value(), placed == goal.replicas) << round;
    EXPECT_EQ(division.value_or(added), added) << round;
  }
}

}  // namespace
}  // namespace stowage::test
