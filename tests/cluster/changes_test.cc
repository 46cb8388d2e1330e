// Indexes follow changes in place. fast_paths_test.cc holds them to rebuilt ones under random changes.

#include <gmock/gmock.h>

#include "cluster/change_cursor.h"
#include "cluster/pod_counts.h"
#include "explain/explanation.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

std::string SpreadPod(std::string_view name, std::string_view node = "") {
  MakePod pod(name);
  pod.Labels("app: web")
      .Spec(
          "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: "
          "DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]");
  return node.empty() ? pod : pod.On(node);
}

void Apply(TestCluster& cluster, const std::string& text) {
  for (Object& object : DecodeAll(text)) cluster.cluster().Apply(std::move(object));
  cluster.cluster().CollectGarbage();
}

TEST(Changes, CountsFollowNodesThatJoinMoveAndLeave) {
  TestCluster cluster(MakeNode("a1").Zone("a") + MakeNode("b1").Zone("b") + SpreadPod("old", "a1") + SpreadPod("p"));
  EXPECT_EQ(cluster.Feasible("p"), Names{"b1"});
  const PodCounts* counts = &cluster.cluster().counts();
  const uint64_t epoch = cluster.cluster().counts_epoch();

  Apply(cluster, MakeNode("a2").Zone("a") + MakeNode("c1").Zone("c"));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"b1", "c1"}));
  Apply(cluster, MakeNode("a1").Zone("b"));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"a2", "c1"}));
  for (const char* name : {"a2", "c1"}) cluster.cluster().RemoveNode(cluster.NodeNamed(name));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"a1", "b1"})) << "one zone is left";

  EXPECT_EQ(&cluster.cluster().counts(), counts);
  EXPECT_EQ(cluster.cluster().counts_epoch(), epoch) << "the counts were made again";
}

TEST(Changes, ACursorKnowsWhichNodesChangedJustOnce) {
  TestCluster cluster(MakeNode("once") + MakeNode("twice") + MakeNode("never"));
  ChangeCursor cursor(cluster.cluster());
  const auto catch_up = [&] {
    Names changed_once;
    cursor.CatchUp([&](NodeId node) {
      if (cursor.HasChangedOnce(node)) changed_once.push_back(cluster.cluster().nodes()[node].meta.name);
    });
    return changed_once;
  };
  EXPECT_EQ(catch_up(), Names{}) << "there is nothing yet to apply a change to";

  Apply(cluster, MakePod("a").On("twice") + MakePod("b").On("once") + MakePod("c").On("twice"));
  EXPECT_EQ(catch_up(), Names{"once"});
}

TEST(Changes, CountsFollowANamespacesLabels) {
  TestCluster cluster(
      MakeNode("a") + MakeNode("b") + MakePod("other/db").Labels("app: db").On("a") +
      MakePod("p").Spec("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
                        "kubernetes.io/hostname, labelSelector: {}, namespaceSelector: {matchLabels: {team: x}}}]}}"));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"a", "b"}));
  const uint64_t epoch = cluster.cluster().counts_epoch();
  const std::string labelled = MakeObject("Namespace", "other", "", "labels: {team: x}");
  Apply(cluster, labelled);
  EXPECT_EQ(cluster.Feasible("p"), Names{"b"});
  cluster.cluster().Erase(DecodeAll(labelled).at(0));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"a", "b"}));
  EXPECT_EQ(cluster.cluster().counts_epoch(), epoch);
}

TEST(Changes, AResourceHasArraysOnlyWhileSomeNodeHasIt) {
  TestCluster cluster(MakeNode("a") + MakePod("bound", "example.com/fpga: 2").On("a") +
                      MakePod("p", "example.com/fpga: 2"));
  const ResourceColumns& resources = cluster.cluster().resources();
  const size_t standard = resources.with_arrays();
  EXPECT_EQ(standard, 4U);
  EXPECT_EQ(cluster.Message("p"), "0/1 nodes are available: 1 Insufficient example.com/fpga.");

  Apply(cluster, MakeNode("a", "cpu: 4, example.com/fpga: 3"));
  EXPECT_EQ(resources.with_arrays(), standard + 1);
  EXPECT_EQ(cluster.Feasible("p"), Names{}) << "the bound pod's request was lost";
  Apply(cluster, MakeNode("a"));
  EXPECT_EQ(resources.with_arrays(), standard);
  EXPECT_EQ(resources[resources.IdOf("example.com/fpga")].Requested(cluster.NodeNamed("a")), 2);
  Apply(cluster, MakeNode("a", "cpu: 4, example.com/fpga: 4"));
  EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
}

TEST(Changes, MadeUpResourcesGoWithTheirPods) {
  TestCluster cluster(MakeNode("a", "cpu: 4, example.com/fpga: 1") + MakePod("p", "example.com/fpga: 1"));
  for (int round = 0; round < 30; ++round) {
    std::string requests = "cpu: 1";
    for (int i = 0; i < 500; ++i) requests += fmt::format(", example.com/r{}-{}: 1", round, i);
    Apply(cluster, MakePod("greedy", requests));
    EXPECT_EQ(cluster.Feasible("greedy"), Names{});
  }
  EXPECT_EQ(cluster.cluster().resources().with_arrays(), 5U);
  EXPECT_LT(cluster.cluster().resources().names(), 6000U) << "of 15,000";
  EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
}

TEST(Changes, TryingANewNodeLeavesTheMasksAsLongAsTheyWere) {
  for (const int nodes : {63, 64, 65}) {
    std::string text = MakePod("p", "cpu: 1");
    for (int i = 0; i < nodes; ++i)
      text += MakeNode(fmt::format("n{}", i)) + MakePod(fmt::format("r{}", i), "cpu: 4").On(fmt::format("n{}", i));
    TestCluster cluster(text);
    const Explanation explanation = Explain(cluster.scheduler(), cluster.PodNamed("p"));
    EXPECT_THAT(explanation.fixes, testing::Contains(testing::Field(&Fix::kind, Fix::Kind::kAddNode)));
    EXPECT_EQ(explanation.diagnosis.feasible.capacity(), cluster.cluster().nodes().capacity()) << nodes;
  }
}

TEST(Changes, ATrialRestoresTheNodesAndObjectsThatItReplaced) {
  const auto budget = [](int allowed) {
    return MakeObject("PodDisruptionBudget", "default/b",
                      fmt::format("spec: {{selector: {{}}}}, status: {{disruptionsAllowed: {}}}", allowed));
  };
  TestCluster cluster(MakeNode("a") + MakePod("r").On("a") + MakePod("p") + budget(3));
  cluster.cluster().ChargeBudget(BudgetId{}, 1);
  for (const bool erases : {false, true}) {
    {
      Trial trial(cluster.cluster());
      trial.SetNode(ValueOf<Node>(DecodeAll(std::string(MakeNode("a").Taint("spot"))).at(0)));
      EXPECT_EQ(cluster.Feasible("p"), Names{});
      erases ? trial.EraseObject(DecodeAll(budget(0)).at(0)) : trial.SetObject(DecodeAll(budget(0)).at(0));
    }
    EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
    EXPECT_EQ(cluster.cluster().budgets().Allowed(BudgetId{}), 2);
  }
}

TEST(Changes, ACopyKeepsWhatTheObjectsDoNotSay) {
  TestCluster original(MakeNode("a") + MakeNode("b") + MakePod("assumed") + MakePod("nominee") +
                       MakePod("evicted").On("a"));
  Cluster& cluster = original.cluster();
  cluster.Place(original.PodNamed("assumed"), original.NodeNamed("b"));
  cluster.Nominate(original.PodNamed("nominee"), original.NodeNamed("a"));
  cluster.Unplace(original.PodNamed("evicted"));
  cluster.AddUnlistedPod(cluster.pod(original.PodNamed("nominee")));

  const Cluster copy(cluster.Copy());
  EXPECT_EQ(copy.NodeOf(*copy.FindPod("default/assumed")), copy.nodes().Find("b"));
  EXPECT_EQ(copy.NominationOf(*copy.FindPod("default/nominee")), copy.nodes().Find("a"));
  EXPECT_FALSE(copy.NodeOf(*copy.FindPod("default/evicted")));
  EXPECT_EQ(copy.AllPods().size(), 4U);
  EXPECT_EQ(copy.ClassOf(*copy.FindPod("default/nominee")).stored, 3U);
}

}  // namespace
}  // namespace stowage::test
