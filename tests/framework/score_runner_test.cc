// However the best nodes are found, they must be those with the highest sum of the plugins' own scores.

#include <random>

#include "schedule/batch.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

struct RankingCase {
  std::string name;
  std::string config;
  int sizes = 0;  // How many different nodes and pods there are. With few, all figures are round.
};

std::string WithWeights(std::string_view enabled) {
  return fmt::format("profiles: [{{plugins: {{score: {{enabled: [{}]}}}}}}]", enabled);
}

std::string FleetOfSizes(int sizes) {
  std::mt19937 random(1);
  const auto draw = [&](int step) {
    return step * (1 + static_cast<int>(random() % sizes) * 3 / sizes) + static_cast<int>(random() % sizes);
  };
  std::string text;
  for (int i = 0; i < 200; ++i) {
    text += MakeNode(fmt::format("n{}", i), fmt::format("cpu: {}m, memory: {}Mi", draw(10'000), draw(20'000)))
                .Zone(i % 3 == 0 ? "a" : "b");
  }
  for (int i = 0; i < 300; ++i) {
    MakePod pod(fmt::format("p{}", i), fmt::format("cpu: {}m, memory: {}Mi", draw(500), draw(1000)));
    text +=
        i % 2 == 0
            ? pod
            : pod.Spec(
                  "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: "
                  "{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}}]}}");
  }
  return text;
}

class Ranking : public testing::TestWithParam<RankingCase> {};

TEST_P(Ranking, KeepsTheNodesWithTheHighestSum) {
  TestCluster cluster(FleetOfSizes(GetParam().sizes), GetParam().config);
  for (const PodId pod : PendingInQueueOrder(cluster.scheduler())) {
    Framework& framework = *cluster.scheduler().ProfileOf(pod).framework;
    NodeMask best = cluster.cluster().nodes().all();
    cluster.scheduler().FindNodesThatFit(pod, best);
    const ScoreTable table = framework.ScoreByPlugin(cluster.cluster().ClassOf(pod), best);
    std::map<int32_t, Names> by_sum;
    const NodeScores totals = framework.Score(cluster.cluster().ClassOf(pod), best);
    for (const NodeId node : best) {
      ASSERT_EQ(totals.TotalOf(node), table.TotalOf(node)) << cluster.NameOf(pod);
      by_sum[table.TotalOf(node)].push_back(cluster.cluster().nodes().NameOf(node));
    }
    const NodeId chosen = cluster.scheduler().SelectHost(pod, best);
    ASSERT_EQ(cluster.NamesOf(best), by_sum.rbegin()->second) << cluster.NameOf(pod);
    cluster.cluster().Place(pod, chosen);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Profiles, Ranking,
    testing::Values(RankingCase{"unlike", "", 500}, RankingCase{"alike", "", 1},
                    RankingCase{"packing", WithArgs("NodeResourcesFit", "scoringStrategy: {type: MostAllocated}"), 500},
                    RankingCase{"full_column", WithWeights("{name: NodeResourcesFit, weight: 315}"), 500},
                    RankingCase{"heavy_affinity", WithWeights("{name: NodeAffinity, weight: 10000}"), 500},
                    RankingCase{
                        "heavy_resources",
                        WithWeights("{name: NodeResourcesFit, weight: 1000000}, {name: TaintToleration, weight: 400}"),
                        500}),
    [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace stowage::test
