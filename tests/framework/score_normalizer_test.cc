#include "framework/score_normalizer.h"

#include <hwy/targets.h>

#include <random>

#include "cluster/pod_counts.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

std::vector<int32_t> Awarded(const ScoreNormalizer& normalizer, const ScoreScale& scale, const NodeMask& nodes) {
  ScoreColumn column(nodes.capacity());
  NodeScores scores(column);
  scores.set_weight(2);
  normalizer.Award(scores, scale);
  std::vector<int32_t> totals;
  for (const NodeId node : nodes) totals.push_back(scores.TotalOf(node));
  return totals;
}

TEST(ScoreNormalizer, RoundsAsUpstreamDoes) {
  NodeMask nodes(64);
  ScoreNormalizer normalizer({});
  for (const size_t node : {0, 1, 2}) nodes.Add(IdAt<NodeId>(node));
  normalizer.Reset(nodes);
  for (const auto& [node, value] : {std::pair(1, 28.5), std::pair(2, 100.0)}) {
    NodeMask one(64);
    one.Add(IdAt<NodeId>(node));
    normalizer.Add(one, value);
  }
  using Totals = std::vector<int32_t>;
  EXPECT_EQ(Awarded(normalizer, {.full = 100}, nodes), (Totals{0, 58, 200}));
  EXPECT_EQ(Awarded(normalizer, {.full = 100, .divides_first = true}, nodes), (Totals{0, 56, 200}));  // 28.999...
  EXPECT_EQ(Awarded(normalizer, {.full = 30, .reversed = true}, nodes), (Totals{200, 8, 0}));
  EXPECT_EQ(Awarded(normalizer, {.zero = 90, .full = 0}, nodes), (Totals{200, 134, 0}));
}

TEST(ScoreNormalizer, VectorsEqualSetsWhereCountsDifferWidely) {
  std::mt19937_64 random(1);
  std::string text;
  for (int node = 0; node < 70; ++node) text += MakeNode(fmt::format("n{}", node));
  TestCluster test(text + std::string(MakePod("p")));
  Cluster& cluster = test.scheduler().cluster();
  const Pod model = cluster.pod(IdAt<PodId>(0));
  const DomainCounts& counts =
      cluster.counts().Matching(PodQuery::Of({.namespaces = {model.meta.ns}}), cluster.nodes().PerNode());
  for (int round = 0; round < 6; ++round) {
    for (int i = 0; i < 200; ++i)
      cluster.Place(cluster.AddUnlistedPod(model), cluster.nodes().all().Nth(random() % (1 + random() % 70)));
    if (round == 3) {
      cluster.RemoveNode(*cluster.nodes().Find("n0"));
      cluster.SetNode({.meta = {.name = "new"}});
    }
    NodeMask nodes = cluster.nodes().all();
    NodeMask some = nodes;
    for (int i = 0; i < 20; ++i) (i % 2 == 0 ? nodes : some).Remove(IdAt<NodeId>(random() % 70));
    const auto answers = [&](FastPaths fast_paths) {
      ScoreNormalizer normalizer(fast_paths);
      normalizer.Reset(nodes);
      normalizer.Add(some, -7.5);
      normalizer.Add(counts, 1.7);
      normalizer.Add(counts, -10);
      const auto [least, most] = normalizer.range();
      return std::vector{Awarded(normalizer, {.zero = least, .full = most, .divides_first = true}, nodes),
                         Awarded(normalizer, {.zero = most - 9, .full = least + 9}, nodes),
                         Awarded(normalizer, {.zero = least, .full = most, .reversed = true}, nodes)};
    };
    const auto expected = answers(FastPaths::Plain());
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(answers({}), expected) << hwy::TargetName(target) << ", round " << round;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_GT(counts.levels().size(), 20U) << "the counts no longer differ enough to be read by node";
}

}  // namespace
}  // namespace stowage::test
