#include <gmock/gmock.h>

#include "support/test_cluster.h"

namespace stowage::test {
namespace {

MakePod Nominated(std::string_view name, std::string_view node, std::string_view requests = "") {
  MakePod pod(name, requests);
  return pod.Status(fmt::format("nominatedNodeName: {}", node));
}

TEST(Nominees, HoldRoomOnlyAgainstPodsThatDoNotOutrankThem) {
  TestCluster cluster(MakeNode("a") + MakeNode("b") + Nominated("waiting", "a", "cpu: 3").Priority(10) +
                      MakePod("equal", "cpu: 2").Priority(10) + MakePod("higher", "cpu: 2").Priority(11) +
                      MakePod("small", "cpu: 1"));
  EXPECT_EQ(cluster.Feasible("equal"), Names{"b"});
  EXPECT_EQ(cluster.Feasible("higher"), (Names{"a", "b"}));
  EXPECT_EQ(cluster.Feasible("small"), (Names{"a", "b"}));
  EXPECT_EQ(cluster.Feasible("waiting"), (Names{"a", "b"})) << "its own room is not held against it";
  cluster.cluster().RemoveNode(cluster.NodeNamed("b"));
  EXPECT_EQ(cluster.Message("equal"), "0/1 nodes are available: 1 Insufficient cpu.");
}

TEST(Nominees, ThatMatterOnlyByTheirRequestsAreNeverPlaced) {
  TestCluster cluster(MakeNode("a") + Nominated("waiting", "a", "cpu: 1") + MakePod("p", "cpu: 1"));
  const uint64_t before = cluster.cluster().changes().position();
  EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
  EXPECT_EQ(cluster.cluster().changes().position(), before);
}

// kube-scheduler adds to each node its own nominees, and no others.
TEST(Nominees, CountOnlyOnTheirOwnNode) {
  const std::string shuns_web =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
      "topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}]}}";
  TestCluster cluster(MakeNode("a1").Zone("a") + MakeNode("a2").Zone("a") + Nominated("shy", "a1").Spec(shuns_web) +
                      Nominated("plain", "a2") + MakePod("web").Labels("app: web"));
  EXPECT_EQ(cluster.Feasible("web"), Names{"a2"});
}

TEST(Pause, ResumesOnTheClusterAsItNowIsWithTheOutsideScores) {
  TestCluster cluster(MakeNode("a") + MakeNode("b") + MakeNode("c") + MakeNode("d").Taint("spot") +
                      MakePod("p", "cpu: 3").Priority(10) + MakePod("q", "cpu: 3"));
  const PodId pod = cluster.PodNamed("p");
  const auto resume = [&](const OutsideAnswer& answer) {
    const Decision decision = cluster.scheduler().Resume(pod, answer);
    return decision.kind == Decision::Kind::kFits ? cluster.cluster().nodes().NameOf(decision.node) : "none";
  };
  EXPECT_EQ(cluster.scheduler().Pause(pod), (Names{"a", "b", "c"}));
  EXPECT_EQ(resume({{"a", "b"}, {{"a", 10}, {"c", 100}}}), "a");
  EXPECT_EQ(resume({{"a", "b"}, {{"a", -10}}}), "b");
  cluster.cluster().Place(cluster.PodNamed("q"), cluster.NodeNamed("a"));
  EXPECT_EQ(resume({{"a", "b"}, {{"a", 10}}}), "b") << "a has filled meanwhile";
  EXPECT_EQ(resume({{"a", "d", "gone"}}), "none");
}

TEST(Features, ReachTheDecodersAndThePlugins) {
  const std::string spread =
      "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "
      "labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [revision]}]";
  const struct {
    std::string_view gate;
    std::string pods;
    Names on, off;
  } cases[] = {
      {"PodLevelResources",
       MakePod("r").Spec("resources: {requests: {cpu: 4}}").On("a") + MakePod("p", "cpu: 1"),
       {"b"},
       {"a", "b"}},
      {"InPlacePodVerticalScaling",
       MakePod("r", "cpu: 1").On("a").Status("containerStatuses: [{name: main, resources: {requests: {cpu: 4}}}]") +
           MakePod("p", "cpu: 1"),
       {"b"},
       {"a", "b"}},
      {"MatchLabelKeysInPodTopologySpread",
       MakePod("r").Labels("app: web, revision: one").On("a") +
           MakePod("p").Labels("app: web, revision: two").Spec(spread),
       {"a", "b"},
       {"b"}},
  };
  for (const auto& [gate, pods, on, off] : cases) {
    SCOPED_TRACE(gate);
    EngineOptions options;
    EXPECT_EQ(TestCluster(MakeNode("a") + MakeNode("b") + pods, "", options).Feasible("p"), on);
    Unwrap(options.features.SetGates(fmt::format("SchedulerQueueingHints=true, {}=false", gate)));
    EXPECT_EQ(TestCluster(MakeNode("a") + MakeNode("b") + pods, "", options).Feasible("p"), off);
  }
  EXPECT_THAT(ErrorOf(Features().SetGates("PodLevelResource=true")),
              testing::HasSubstr("did you mean \"PodLevelResources\"?"));
  EXPECT_THAT(ErrorOf(Features().SetGates("PodLevelResources")), testing::HasSubstr("write PodLevelResources=true"));
}

}  // namespace
}  // namespace stowage::test
