// Situations that operators have reported against rebalancers that evict blind.

#include <gmock/gmock.h>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using enum PlanMode;

std::string Low(std::string_view args = kCpuBand, std::string_view evictor = "") {
  return Running("LowNodeUtilization", args, evictor);
}

std::string SpreadOver(std::string_view app, std::initializer_list<std::string_view> keys) {
  std::string list;
  for (const std::string_view key : keys) {
    list += fmt::format(
        "{{maxSkew: 1, topologyKey: {}, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: "
        "{}}}}}}},",
        key, app);
  }
  return fmt::format("topologySpreadConstraints: [{}]", list);
}

TEST(FieldCases, APodThatWouldReturnToItsNodeStays) {
  const std::string cluster =
      TenCores("n1").Labels("disk: ssd") + TenCores("n2") + Ballast(60, "n1") + Ballast(10, "n2") +
      Replica("web", 20, "n1")
          .Spec(
              "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
              "[{weight: 100, preference: {matchExpressions: [{key: disk, operator: Exists}]}}]}}");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Low(), kUnverified)), ElementsAre("web"));
  const Plan plan = PlanFor(cluster, Low());
  EXPECT_THAT(plan.moves, IsEmpty());
  EXPECT_EQ(WhyKept(plan, "web"), "its replacement would return to n1");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Low(), kSteered)), ElementsAre("web>n2"));
}

TEST(FieldCases, LooksPastThePodThatCannotMove) {
  const std::string apart =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}";
  const Plan plan =
      PlanFor(TenCores("hot") + TenCores("cool") + Ballast(50, "hot") + Replica("db-0", 15, "hot").Spec(apart) +
                  Replica("db-1", 15, "cool").Spec(apart) + Replica("web", 15, "hot").Priority(10),
              Low());
  EXPECT_THAT(MovesOf(plan), ElementsAre("web>cool"));
  EXPECT_EQ(WhyKept(plan, "db-0"), "its replacement would return to hot");
}

TEST(FieldCases, APodTooBigForTheBandStays) {
  std::string cluster = Replica("big", 65, "n1");
  for (const char* node : {"n1", "n2", "n3"}) cluster += TenCores(node) + Ballast(10, node);
  for (const PlanMode mode : {kPredicted, kSteered}) {
    const Plan plan =
        PlanFor(cluster, Low("thresholds: {memory: 25}, targetThresholds: {memory: 70}", "nodeFit: true"), mode);
    EXPECT_THAT(plan.moves, IsEmpty());
    EXPECT_THAT(WhyKept(plan, "big"), HasSubstr("too big for the band"));
  }
}

TEST(FieldCases, SpreadConstraintsAreJudgedTogether) {
  std::string cluster;
  for (const std::string node : {"a1", "a2", "a3", "a4", "a5", "b1", "b2", "c1", "c2"})
    cluster += TenCores(node).Zone(node.substr(0, 1));
  int number = 0;
  for (const char* node : {"a1", "a2", "a3", "b1", "b1", "b2", "c1", "c1", "c2"}) {
    cluster += Replica(fmt::format("web-{}", number++), 1, node).Spec(SpreadOver("web", {kZoneLabel, kHostnameLabel}));
  }
  const std::string policy = Running("RemovePodsViolatingTopologySpreadConstraint", "");
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).moves, SizeIs(2));
  for (const PlanMode mode : {kPredicted, kSteered}) {
    const Plan plan = PlanFor(cluster, policy, mode);
    EXPECT_THAT(plan.moves, IsEmpty());
    EXPECT_THAT(WhyKept(plan, "web-3"), HasSubstr("didn't match pod topology spread constraints"));
  }
}

TEST(FieldCases, AZonalVolumeHoldsItsPod) {
  const std::string cluster =
      TenCores("hot").Zone("a") + TenCores("idle").Zone("b") + Ballast(60, "hot") +
      Replica("db", 20, "hot").Claim("data") +
      MakeObject("PersistentVolumeClaim", "data", "spec: {volumeName: disk}, status: {phase: Bound}",
                 "annotations: {pv.kubernetes.io/bind-completed: 'yes'}") +
      MakeObject("PersistentVolume", "disk",
                 "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "
                 "[{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}}");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Low(kCpuBand, "nodeFit: true"), kUnverified)), ElementsAre("db"));
  EXPECT_EQ(WhyKept(PlanFor(cluster, Low()), "db"), "its replacement would return to hot");
  EXPECT_EQ(WhyKept(PlanFor(cluster, Low(), kSteered), "db"), "it fits no other node");
}

TEST(FieldCases, ConsolidatesWhenEveryNodeIsUnderused) {
  std::string cluster;
  for (const char* node : {"n1", "n2", "n3", "n4"}) cluster += TenCores(node) + Replicas("web", 3, 5, node);
  const std::string policy = Running("HighNodeUtilization", "thresholds: {memory: 20}");
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).moves, IsEmpty());
  const Plan plan = PlanFor(cluster, policy, kSteered);
  EXPECT_EQ(CountAfter(plan, NodeClass::kEmpty), 3);
  EXPECT_THAT(plan.moves, SizeIs(9));
}

TEST(FieldCases, NamesTheFigureThatDecidesAClass) {
  std::string cluster = MakeNode("n1", "cpu: 10, memory: 100Gi, pods: 100") + TenCores("n2") +
                        MakePod("big", "cpu: 3500m, memory: 48Gi").On("n1");
  for (int i = 0; i < 12; ++i) cluster += MakePod(fmt::format("small-{}", i)).On("n1");
  const Plan plan = PlanFor(
      cluster, Low("thresholds: {cpu: 60, memory: 60, pods: 5}, targetThresholds: {cpu: 80, memory: 80, pods: 80}"));
  EXPECT_EQ(plan.utilization.at(0).nodes.at(0).before.node_class, NodeClass::kAppropriate);
  EXPECT_EQ(plan.utilization.at(0).nodes.at(0).reason, "not underutilized, since pods 13% > 5%");
}

TEST(FieldCases, WarnsWhereMeasuredUsageDivergesFromRequests) {
  const Plan plan = PlanFor(TenCores("n1") + TenCores("n2") + Replica("web", 46, "n1") +
                                MakeObject("NodeMetrics", "n1", "usage: {memory: 83Gi}"),
                            Low("thresholds: {memory: 20}, targetThresholds: {memory: 70}"));
  EXPECT_FALSE(plan.utilization.at(0).measured);
  EXPECT_THAT(plan.notes, Contains(HasSubstr("n1 has 46% of its memory requested but 83% measured")));
}

TEST(FieldCases, NamesTheProtectionThatBlocksEveryEviction) {
  std::string cluster = TenCores("a1").Zone("a") + TenCores("b1").Zone("b");
  int number = 0;
  for (const char* node : {"a1", "a1", "a1", "b1"})
    cluster += Replica(fmt::format("web-{}", number++), 1, node).Spec(SpreadOver("web", {kZoneLabel}));
  const std::string policy =
      Running("RemovePodsViolatingTopologySpreadConstraint", "", "podProtections: {extraEnabled: [PodsWithoutPDB]}");
  EXPECT_THAT(WhyKept(PlanFor(cluster, policy), "web-0"), HasSubstr("PodsWithoutPDB"));
  EXPECT_THAT(MovesOf(PlanFor(cluster + BudgetFor("web", "maxUnavailable: 1"), policy)), ElementsAre("web-0>b1"));
  EXPECT_THAT(ErrorOf(PolicyOf("profiles: [{pluginConfig: [{name: DefaultEvictor, nodeFit: true}]}]")),
              HasSubstr("move it under args"));
}

TEST(FieldCases, PacksTenNodesIntoFour) {
  std::string cluster;
  for (int i = 0; i < 10; ++i)
    cluster += TenCores(fmt::format("n{}", i)) + Replicas(fmt::format("app{}", i), 7, 5, fmt::format("n{}", i));
  const std::string policy = Running("HighNodeUtilization", "thresholds: {cpu: 50}");
  EXPECT_EQ(CountAfter(PlanFor(cluster, policy, kSteered), NodeClass::kEmpty), 6);

  const Plan spread = PlanFor(cluster, policy);
  EXPECT_THAT(spread.moves, IsEmpty());
  EXPECT_THAT(spread.utilization.at(0).nodes,
              Each(testing::Field(&UtilizationReport::Row::blocker, HasSubstr("cannot move"))));
  EXPECT_THAT(spread.notes, Contains(HasSubstr("MostAllocated")));
}

TEST(FieldCases, OneHoleTakesOnePod) {
  std::string cluster = TenCores("hole");
  for (int i = 0; i < 10; ++i) {
    cluster +=
        TenCores(fmt::format("n{}", i)).Taint("retiring") + Replica(fmt::format("app{}", i), 80, fmt::format("n{}", i));
  }
  const std::string policy = Running("RemovePodsViolatingNodeTaints", "", "nodeFit: true");
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).moves, SizeIs(10));
  EXPECT_THAT(MovesOf(PlanFor(cluster, policy)), ElementsAre("app0>hole"));
}

TEST(FieldCases, ReplicasMoveOneAtATimeAndALoneOneIsFlagged) {
  const Plan plan = PlanFor(
      TenCores("old").Taint("retiring") + TenCores("new") + Replicas("web", 3, 5, "old") + Replica("solo", 5, "old"),
      Running("RemovePodsViolatingNodeTaints", ""));
  Names waves;
  for (const Move& move : plan.moves)
    waves.push_back(fmt::format("{} {}{}", move.wave, move.pod, move.only_replica ? " alone" : ""));
  EXPECT_THAT(waves,
              ElementsAre("1 default/solo alone", "1 default/web-old-0", "2 default/web-old-1", "3 default/web-old-2"));
}

TEST(FieldCases, ABudgetMakesWavesWithinOneRun) {
  std::string cluster = BudgetFor("web", "minAvailable: 990");
  for (int i = 0; i < 100; ++i) {
    MakeNode node = TenCores(fmt::format("n{}", i));
    cluster += (i < 4 ? node.Taint("retiring") : node) + Replicas("web", 10, 1, fmt::format("n{}", i));
  }
  const Plan plan = PlanFor(cluster, Running("RemovePodsViolatingNodeTaints", ""));
  ASSERT_THAT(plan.moves, SizeIs(40));
  for (size_t i = 0; i < plan.moves.size(); ++i) EXPECT_EQ(plan.moves[i].wave, 1 + i / 10);
  EXPECT_EQ(plan.moves.back().waits_for, "the budget default/web allows 10 at a time");
}

}  // namespace
}  // namespace stowage::test
