#include "support/test_cluster.h"

namespace stowage::test {
namespace {

TEST(NodeResourcesFit, NamesEachResourceThatIsShort) {
  const std::string node = MakeNode("a", "cpu: 2, memory: 2Gi, pods: 2, example.com/gpu: 1") +
                           MakePod("old", "cpu: 1, memory: 3Gi").On("a") +
                           MakePod("done", "cpu: 1").On("a").Status("phase: Succeeded");
  EXPECT_EQ(TestCluster(node + MakePod("p", "cpu: 1")).Feasible("p"), Names{"a"})
      << "memory is overcommitted, but it asks for none";
  EXPECT_EQ(
      TestCluster(node + MakePod("x").On("a") + MakePod("p", "cpu: 1001m, memory: 1, example.com/gpu: 2")).Message("p"),
      "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient example.com/gpu, 1 Insufficient memory, 1 Too many "
      "pods.");
  EXPECT_EQ(TestCluster(node + MakePod("p", "example.com/gpu: 2"),
                        WithArgs("NodeResourcesFit", "ignoredResourceGroups: [example.com]"))
                .Feasible("p"),
            Names{"a"});
}

TEST(NodeResourcesFit, SumsCannotOverflow) {
  TestCluster cluster(MakeNode("a") + MakePod("x", "memory: 7Ei").On("a") + MakePod("y", "memory: 7Ei").On("a") +
                      MakePod("z", "memory: 2Ei").On("a") + MakePod("p", "memory: 1"));
  EXPECT_EQ(cluster.Feasible("p"), Names{});
  for (const char* pod : {"x", "y", "z"}) cluster.cluster().Unplace(cluster.PodNamed(pod));
  EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
}

TEST(NodeResourcesFit, ScoresByEachStrategy) {
  const std::string text = MakeNode("a", "cpu: 4, memory: 10000") + MakePod("p", "cpu: 3, memory: 5000");
  const std::pair<const char*, int> cases[] = {
      {"type: LeastAllocated", 37},
      {"type: MostAllocated", 62},
      {"type: MostAllocated, resources: [{name: cpu, weight: 3}, {name: memory}, {name: example.com/gpu, weight: 9}]",
       68},
      {"type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: 0, score: 0}, {utilization: "
       "100, score: 10}]}",
       63},
  };
  for (const auto& [strategy, score] : cases) {
    TestCluster cluster(text, WithArgs("NodeResourcesFit", fmt::format("scoringStrategy: {{{}}}", strategy)));
    EXPECT_EQ(cluster.Scores("p", "NodeResourcesFit")["a"], score) << strategy;
  }
  EXPECT_EQ(TestCluster(text).Scores("p", "NodeResourcesBalancedAllocation")["a"], 87);
}

TEST(NodeResourcesFit, APodThatRequestsNothingIsScoredAtTheDefaults) {
  TestCluster cluster(MakeNode("a", "cpu: 1, memory: 1000Mi") + MakePod("old").On("a") + MakePod("p"));
  EXPECT_EQ(cluster.Scores("p", "NodeResourcesFit")["a"], 70);
  EXPECT_EQ(cluster.Scores("p", "NodeResourcesBalancedAllocation")["a"], 0);
}

}  // namespace
}  // namespace stowage::test
