#include <hwy/targets.h>

#include <random>

#include "plugins/resource_math.h"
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

// Round figures land exactly on score boundaries, and figures beside the largest exact capacity test its bound.
int64_t TrickyAmount(std::mt19937_64& random) {
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  const int64_t scales[] = {
      0, 1, 100, int64_t{1} << 20, 1'000'000'007, ResourceColumn::kHugeCapacity / 100, INT64_MAX / 200};
  return scales[below(std::ssize(scales))] * below(101) + (below(4) == 0 ? below(3) : 0);
}

std::vector<int32_t> AllResourceAnswers(const NodeTable& nodes, ResourceTerms terms, Tuning tuning) {
  std::vector<int32_t> answers;
  const auto record = [&](const auto& score) {
    ScoreColumn column(nodes.capacity());
    ScoreSheet sheet(column);
    sheet.set_weight(3);
    score(sheet);
    answers.insert(answers.end(), column.begin(), column.end());
  };
  for (const auto kind : {FitStrategy::Kind::kLeastAllocated, FitStrategy::Kind::kMostAllocated,
                          FitStrategy::Kind::kRequestedToCapacityRatio}) {
    FitStrategy strategy{kind};
    for (size_t percent = 0; percent <= 100; ++percent)
      strategy.score_by_percent.at(percent) = static_cast<double>(percent * 7 % 101);
    record([&](ScoreSheet& sheet) { AddFitScores(strategy, terms, tuning, nodes.all(), sheet); });
  }
  record([&](ScoreSheet& sheet) { AddBalanceScores(terms, tuning, nodes.all(), sheet); });
  NodeMask roomy = nodes.all();
  KeepNodesWithRoom(terms, tuning, roomy);
  record([&](ScoreSheet& sheet) { sheet.Add(roomy, 1); });
  return answers;
}

TEST(ResourceMath, VectorsEqualScalarsOnEveryInstructionSet) {
  std::mt19937_64 random(1);
  const char* names[] = {"x/a", "x/b", "x/c", "x/d"};
  std::vector<Node> listed(700);
  for (size_t i = 0; i < listed.size(); ++i) {
    listed[i].meta.name = std::to_string(i);
    for (const char* name : names) listed[i].allocatable[name] = Quantity::FromUnits(TrickyAmount(random));
  }
  const NodeTable nodes(listed);
  ResourceColumns columns(nodes);
  for (const NodeId node : nodes.all()) {
    for (const char* name : names) {
      const int64_t used = nodes[node].allocatable.Amount(name) / 100 * static_cast<int64_t>(random() % 110);
      columns.Add(node, {.amounts = {{columns.IdOf(name), used, used}}}, 1);
    }
  }
  for (size_t round = 0; round < 16; ++round) {
    std::vector<ResourceTerm> terms;
    for (size_t i = 0; i <= round % 4; ++i) {
      terms.push_back({&columns[columns.IdOf(names[i])], round < 4 ? 0 : TrickyAmount(random),
                       1 + static_cast<int64_t>(random() % 100)});
    }
    const std::vector<int32_t> expected = AllResourceAnswers(nodes, terms, Tuning::Plain());
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(AllResourceAnswers(nodes, terms, {}), expected) << hwy::TargetName(target) << ", round " << round;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace stowage::test
