#include <gmock/gmock.h>

#include "rebalance/plan/landing_predictor.h"
#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using enum PlanMode;

std::string Relieving(std::string_view more = "", std::string_view evictor = "") {
  return Running("LowNodeUtilization", fmt::format("{}, {}", kCpuBand, more), evictor);
}

std::string HotAndIdle() { return TenCores("hot") + TenCores("idle"); }

TEST(LowNodeUtilization, TakesTheSmallestPodThatCuresTheNode) {
  const std::string cluster =
      HotAndIdle() + Replicas("a", 5, 4, "hot") + Replica("big", 40, "hot") + Replica("mid", 25, "hot");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Relieving())), ElementsAre("mid>idle"));
}

TEST(LowNodeUtilization, LowPriorityGoesFirstUnlessThePolicyOrdersOtherwise) {
  const std::string cluster =
      HotAndIdle() + Ballast(50, "hot") + Replica("a", 15, "hot").Priority(9) + Replica("b", 15, "hot").Priority(1);
  EXPECT_THAT(MovesOf(PlanFor(cluster, Relieving())), ElementsAre("b>idle"));
  EXPECT_THAT(MovesOf(PlanFor(cluster, Relieving() + "  evictionOrder: {by: [-priority]}")), ElementsAre("a>idle"));
}

TEST(LowNodeUtilization, LeavesAPodThatFreesNothing) {
  const std::string cluster =
      HotAndIdle() + Ballast(80, "hot") + MakePod("idler").On("hot").OwnedBy("ReplicaSet", "idler");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Relieving(), kUnverified)), ElementsAre("idler"));
  EXPECT_EQ(WhyKept(PlanFor(cluster, Relieving()), "idler"), "it uses none of what its node is short of");
}

TEST(LowNodeUtilization, FillsADestinationExactlyToItsTarget) {
  const Plan plan = PlanFor(HotAndIdle() + TenCores("hotter") + Ballast(10, "idle") + Ballast(70, "hot") +
                                Ballast(70, "hotter") + Replica("a", 30, "hot") + Replica("b", 30, "hotter"),
                            Relieving());
  EXPECT_THAT(plan.moves, SizeIs(2));
  EXPECT_EQ(CountAfter(plan, NodeClass::kOverutilized), 0);
}

TEST(LowNodeUtilization, APodThatIsLeavingAnywayIsEnough) {
  const std::string cluster = HotAndIdle() + Replica("a", 60, "hot") +
                              Replica("b", 20, "hot").Metadata("deletionTimestamp: 2025-06-01T00:00:00Z");
  EXPECT_THAT(PlanFor(cluster, Relieving()).moves, IsEmpty());
}

TEST(LowNodeUtilization, DeviationIsFromTheMean) {
  const Plan plan =
      PlanFor(HotAndIdle() + Replicas("a", 6, 10, "hot"),
              Running("LowNodeUtilization",
                      "thresholds: {cpu: 10}, targetThresholds: {cpu: 10}, useDeviationThresholds: true"));
  EXPECT_THAT(plan.utilization.at(0).upper, ElementsAre(40));
  EXPECT_THAT(plan.moves, SizeIs(2));
}

TEST(LowNodeUtilization, EveryLimitNamesItself) {
  const std::string cluster = HotAndIdle() + Replicas("a", 10, 10, "hot");
  const struct {
    std::string policy;
    size_t moves;
    std::string reason;
  } cases[] = {
      {"maxNoOfPodsToEvictTotal: 1\n" + Relieving(), 1, "maxNoOfPodsToEvictTotal (1)"},
      {"maxNoOfPodsToEvictPerNode: 2\n" + Relieving(), 2, "maxNoOfPodsToEvictPerNode (2)"},
      {"maxNoOfPodsToEvictPerNamespace: 0\n" + Relieving(), 0, "maxNoOfPodsToEvictPerNamespace (0)"},
      {Relieving("evictionLimits: {node: 1}"), 1, "evictionLimits.node (1)"},
      {Relieving("evictableNamespaces: {exclude: [default]}"), 0, "evictableNamespaces"},
      {Relieving("", "minReplicas: 11"), 0, "minReplicas (11)"},
      {Relieving("", "minPodAge: 1h"), 0, "minPodAge"},
      {Relieving("", "labelSelector: {matchLabels: {app: b}}"), 0, "labelSelector"},
      {Relieving("", "namespaceLabelSelector: {matchLabels: {team: b}}"), 0, "namespaceLabelSelector"},
      {Relieving("", "priorityThreshold: {value: 0}"), 0, "SystemCriticalPods"},
  };
  for (const auto& each : cases) {
    for (const PlanMode mode : {kUnverified, kPredicted}) {
      const Plan plan = PlanFor(cluster, each.policy, mode);
      EXPECT_THAT(plan.moves, SizeIs(each.moves)) << each.policy;
      EXPECT_THAT(WhyKept(plan, "a-hot-9"), HasSubstr(each.reason));
    }
  }
}

TEST(MeasuredUsage, FromTheMetricsApi) {
  const auto used = [](const char* pod, const char* cpu) {
    return MakeObject("PodMetrics", pod, fmt::format("containers: [{{usage: {{cpu: {}}}}}]", cpu));
  };
  const std::string cluster = HotAndIdle() + Replica("busy", 10, "hot") + Replica("calm", 10, "hot") +
                              Replica("new", 10, "hot") + used("busy", "3") + used("calm", "100m") +
                              MakeObject("NodeMetrics", "hot", "usage: {cpu: 9}");
  const std::string policy = "metricsProviders: [{source: KubernetesMetrics}]\n" +
                             Relieving("metricsUtilization: {source: KubernetesMetrics}");
  const std::string whole = cluster + MakeObject("NodeMetrics", "idle", "usage: {cpu: 1}");
  const Plan plan = PlanFor(whole, policy);
  EXPECT_THAT(MovesOf(plan), ElementsAre("busy>idle"));
  EXPECT_THAT(plan.utilization.at(0).nodes.at(1).after.percent, ElementsAre(40));
  EXPECT_EQ(WhyKept(plan, "new"), "its usage has not been measured");
  EXPECT_THAT(MovesOf(PlanFor(whole, policy, kUnverified)), ElementsAre("busy"));
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).notes,
              Contains(HasSubstr("no recent measured usage for 1 node, such as idle")));
}

TEST(MeasuredUsage, FromPrometheusOnePodAtATime) {
  TestCluster cluster(HotAndIdle() + Replicas("a", 3, 10, "hot"));
  const Policy policy =
      Unwrap(PolicyOf("metricsProviders: [{source: Prometheus, prometheus: {url: 'https://prometheus.example'}}]\n" +
                      Running("LowNodeUtilization",
                              "thresholds: {MetricResource: 30}, targetThresholds: {MetricResource: 70}, "
                              "metricsUtilization: {source: Prometheus, prometheus: {query: load}}")));
  PlanOptions options{.prometheus = {{"load", {{"hot", 0.9}, {"idle", 0.309}}}}};
  EXPECT_THAT(MovesOf(Unwrap(PlanRebalance(cluster.scheduler(), policy, options))), ElementsAre("a-hot-0>idle"));
  options.mode = kUnverified;
  EXPECT_THAT(MovesOf(Unwrap(PlanRebalance(cluster.scheduler(), policy, options))), ElementsAre("a-hot-0"));
}

std::string LoadedCluster(std::string_view updated) {
  const auto metric = [&](const char* node, const char* pods) {
    return fmt::format(
        "---\n{{apiVersion: slo.koordinator.sh/v1alpha1, kind: NodeMetric, metadata: {{name: {}}}, status: "
        "{{updateTime: '{}', "
        "nodeMetric: {{systemUsage: {{resources: {{cpu: 1}}}}}}, podsMetric: [{}]}}}}\n",
        node, updated, pods);
  };
  return HotAndIdle() + Replica("huge", 10, "hot") + Replica("snug", 10, "hot") + Replica("tiny", 10, "hot") +
         metric("idle", "") +
         metric("hot",
                "{name: huge, podUsage: {resources: {cpu: 5}}}, {name: snug, podUsage: {resources: {cpu: 2}}}, "
                "{name: tiny, podUsage: {resources: {cpu: 500m}}}");
}

TEST(Unverified, RunsDeschedulePluginsBeforeBalancePlugins) {
  const std::string cluster = TenCores("hot") + TenCores("idle") + TenCores("old").Taint("retiring") +
                              Replicas("web", 4, 20, "hot") + Replica("db", 30, "old");
  const std::string policy = fmt::format(
      "maxNoOfPodsToEvictTotal: 1\nprofiles: [{{pluginConfig: [{{name: LowNodeUtilization, args: {{{}}}}}], plugins: "
      "{{balance: {{enabled: [LowNodeUtilization]}}}}}}, {{pluginConfig: [{{name: RemovePodsViolatingNodeTaints}}], "
      "plugins: {{deschedule: {{enabled: [RemovePodsViolatingNodeTaints]}}}}}}]",
      kCpuBand);
  const Plan plan = PlanFor(cluster, policy, kUnverified);
  EXPECT_THAT(MovesOf(plan), ElementsAre("db"));
  EXPECT_EQ(WhyKept(plan, "web-hot-0"), "maxNoOfPodsToEvictTotal (1) is reached");
}

TEST(LowNodeLoad, EvictsTheSmallestPodThatCuresAHotNode) {
  const std::string policy = Running("LowNodeLoad", "lowThresholds: {cpu: 20}, highThresholds: {cpu: 70}");
  EXPECT_THAT(MovesOf(PlanFor(LoadedCluster("2025-05-31T23:59:00Z"), policy)), ElementsAre("snug>idle"));
  EXPECT_THAT(MovesOf(PlanFor(LoadedCluster("2025-05-31T23:59:00Z"), policy, kUnverified)), ElementsAre("snug"));
  EXPECT_THAT(PlanFor(LoadedCluster("2025-05-31T23:50:00Z"), policy).moves, IsEmpty());
}

TEST(LowNodeLoad, WaitsForANodeToStayHot) {
  TestCluster cluster(LoadedCluster("2025-05-31T23:59:00Z"));
  const Policy policy =
      Unwrap(PolicyOf(Running("LowNodeLoad",
                              "nodePools: [{name: all, lowThresholds: {cpu: 20}, highThresholds: {cpu: 70}, "
                              "anomalyCondition: {consecutiveAbnormalities: 3}}]")));
  for (const int64_t earlier : {1, 2}) {
    PlanOptions options{.now = TestNow()};
    options.recent.hot_passes.emplace()["hot"] = earlier;
    EXPECT_THAT(Unwrap(PlanRebalance(cluster.scheduler(), policy, options)).moves, SizeIs(earlier == 2 ? 1 : 0));
  }
}

TEST(LowNodeLoad, ItsOwnThresholdsHoldBesideItsPools) {
  const std::string policy = Running("LowNodeLoad",
                                     "lowThresholds: {cpu: 20}, highThresholds: {cpu: 70}, nodePools: [{name: gpu, "
                                     "nodeSelector: {matchLabels: {pool: gpu}}, highThresholds: {cpu: 90}}]");
  EXPECT_THAT(MovesOf(PlanFor(LoadedCluster("2025-05-31T23:59:00Z"), policy)), ElementsAre("snug>idle"));
}

TEST(LowNodeLoad, ProdThresholdsCountAndMoveOnlyProdPods) {
  const auto moves = [](int high) {
    TestCluster cluster(LoadedCluster("2025-05-31T23:59:00Z"));
    Pod batch = cluster.cluster().pod(cluster.PodNamed("default/huge"));
    batch.meta.labels = Labels{Label{"koordinator.sh/priority-class", "koord-batch"}};
    cluster.cluster().SetPod(batch);
    const std::string args = fmt::format("prodLowThresholds: {{cpu: 5}}, prodHighThresholds: {{cpu: {}}}", high);
    return MovesOf(PlanOn(cluster, Running("LowNodeLoad", args)));
  };
  EXPECT_THAT(moves(22), ElementsAre("tiny>idle"));
  EXPECT_THAT(moves(30), IsEmpty());
}

TEST(HighNodeUtilization, EmptiesANodeWhollyOrNotAtAll) {
  const std::string cluster = TenCores("full") + TenCores("small") + TenCores("large") + Ballast(75, "full") +
                              Replica("a", 10, "small") + MakePod("agent").On("small").OwnedBy("DaemonSet", "agent") +
                              Replica("b", 10, "large") + Replica("c", 10, "large");
  for (const PlanMode mode : {kPredicted, kSteered}) {
    const Plan plan = PlanFor(cluster, Running("HighNodeUtilization", "thresholds: {cpu: 30}"), mode, kPacking);
    EXPECT_THAT(MovesOf(plan), ElementsAre("a>full"));
    EXPECT_EQ(CountAfter(plan, NodeClass::kEmpty), 1);
    EXPECT_EQ(WhyKept(plan, "b"), "its node cannot be emptied, since default/c must stay");
  }
}

TEST(RemoveDuplicates, LeavesEachNodeItsShare) {
  const std::string cluster = HotAndIdle() + TenCores("spare") + Replicas("web", 5, 5, "hot");
  EXPECT_THAT(PlanFor(cluster, Running("RemoveDuplicates", ""), kUnverified).moves, SizeIs(3));
  EXPECT_THAT(PlanFor(cluster, Running("RemoveDuplicates", "")).moves, SizeIs(3));
  EXPECT_THAT(PlanFor(cluster, Running("RemoveDuplicates", "excludeOwnerKinds: [ReplicaSet]")).moves, IsEmpty());
  EXPECT_THAT(WhyKept(PlanFor(cluster, Running("RemoveDuplicates", ""), kPredicted, kPacking), "web-hot-0"),
              HasSubstr("return to hot"));
}

TEST(PodLifeTime, EvictsTheOldestFirstAndNeedsNoBetterLanding) {
  const auto born = [](const char* name, const char* day, const char* node) {
    return Replica(name, 10, node).Metadata(fmt::format("creationTimestamp: 2025-05-{}T00:00:00Z", day));
  };
  const std::string cluster = TenCores("a") + TenCores("b").Spec("unschedulable: true") + born("old", "20", "a") +
                              born("older", "10", "b") + born("young", "31", "a");
  const std::string policy = Running("PodLifeTime", "maxPodLifeTimeSeconds: 86400");
  EXPECT_THAT(MovesOf(PlanFor(cluster, policy)), ElementsAre("older>a", "old>a"));
  EXPECT_THAT(MovesOf(PlanFor(cluster, policy, kUnverified)), ElementsAre("older", "old"));
  EXPECT_THAT(WhyKept(PlanFor(cluster + Ballast(80, "a"), policy), "older"), HasSubstr("would stay Pending"));
}

TEST(Removals, TakeFailedAndRestartingPods) {
  const std::string cluster =
      HotAndIdle() +
      Replica("failed", 1, "hot")
          .Metadata("creationTimestamp: 2025-05-01T00:00:00Z")
          .Status("phase: Failed, reason: OutOfcpu") +
      Replica("flaky", 1, "hot")
          .Status("containerStatuses: [{restartCount: 3}], initContainerStatuses: [{restartCount: 2}]");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemoveFailedPods", "reasons: [OutOfcpu]"))), ElementsAre("failed"));
  EXPECT_THAT(PlanFor(cluster, Running("RemoveFailedPods", "exitCodes: [1]")).moves, IsEmpty());
  EXPECT_THAT(PlanFor(cluster, Running("RemovePodsHavingTooManyRestarts", "podRestartThreshold: 5")).moves, IsEmpty());
  EXPECT_THAT(PlanFor(cluster, Running("RemovePodsHavingTooManyRestarts",
                                       "podRestartThreshold: 5, includingInitContainers: true"))
                  .moves,
              SizeIs(1));
}

TEST(Violations, AffinityIsMendedWithOneMoveEach) {
  const std::string apart =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}";
  const std::string on_ssd =
      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "{nodeSelectorTerms: [{matchExpressions: [{key: ssd, operator: Exists}]}]}}}";
  const std::string cluster = TenCores("a") + TenCores("b").Labels("ssd: 'yes'") + Replica("db-0", 1, "a").Spec(apart) +
                              Replica("db-1", 1, "a").Spec(apart) + Replica("fast", 1, "a").Spec(on_ssd);
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemovePodsViolatingInterPodAntiAffinity", ""))), ElementsAre("db-0>b"));
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemovePodsViolatingNodeAffinity",
                                               "nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]"))),
              ElementsAre("fast>b"));
}

TEST(Verifier, EveryNodeThatTiesMustBeAcceptable) {
  const std::string cluster = TenCores("hot").Labels("pool: a") + TenCores("idle").Labels("pool: a") +
                              TenCores("other") + Ballast(60, "hot") + Replica("web", 20, "hot");
  EXPECT_EQ(PlanFor(cluster, Relieving()).moves.at(0).other_landings, 1);
  EXPECT_EQ(WhyKept(PlanFor(cluster, "nodeSelector: pool=a\n" + Relieving()), "web"),
            "its replacement could land on other, which is outside the policy's nodeSelector");
}

TEST(Verifier, AReplacementMustFitWhileItsPodTerminatesUnlessItComesAfter) {
  const auto cluster = [](const char* kind) {
    return TenCores("hot").Zone("a") + TenCores("idle").Zone("a") + Ballast(60, "hot") +
           MakePod("db", "cpu: 2")
               .On("hot")
               .OwnedBy(kind, "db")
               .Labels("app: db")
               .Spec(
                   "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                   "[{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: db}}}]}}");
  };
  EXPECT_THAT(WhyKept(PlanFor(cluster("ReplicaSet"), Relieving()), "db"), HasSubstr("while it terminates"));
  EXPECT_THAT(MovesOf(PlanFor(cluster("StatefulSet"), Relieving())), ElementsAre("db>idle"));
}

TEST(Verifier, AllowsForKubeSchedulersSampling) {
  EXPECT_EQ(ContenderCount(100, 100, 0), 1);
  EXPECT_EQ(ContenderCount(5000, 5000, 100), 1);
  EXPECT_EQ(ContenderCount(5000, 5000, 0), 44);  // 0.9^44 < 1%
  std::string cluster = TenCores("idle") + Replica("web", 5, "n0");
  for (int i = 0; i < 200; ++i) cluster += TenCores(fmt::format("n{}", i)) + Ballast(68, fmt::format("n{}", i));
  TestCluster large(cluster);
  EXPECT_THAT(PlanOn(large, Relieving()).notes, Contains(HasSubstr("percentageOfNodesToScore")));
  EXPECT_THAT(MovesOf(Unwrap(PlanRebalance(large.scheduler(), Unwrap(PolicyOf(Relieving())),
                                           {.samples = {{"default-scheduler", 100}}}))),
              ElementsAre("web>idle"));
}

TEST(Waves, KeepWhatCannotBeSpared) {
  const std::string base = HotAndIdle() + Ballast(60, "hot") + Replica("web-0", 20, "hot");
  EXPECT_EQ(WhyKept(PlanFor(base + BudgetFor("web", "minAvailable: 1"), Relieving()), "web-0"),
            "the budget default/web allows no disruption");
  EXPECT_EQ(WhyKept(PlanFor(base + Replica("web-1", 1, "idle").Metadata("uid: unready"), Relieving()), "web-0"),
            "it is the last ready replica of ReplicaSet default/web");
}

TEST(Waves, ACrashingPodIsNotHeldByTheBudgetThatItHasUsedUp) {
  const std::string cluster = HotAndIdle() + BudgetFor("web", "maxUnavailable: 1") + Replica("web-0", 1, "idle") +
                              Replica("web-1", 1, "hot")
                                  .Metadata("uid: unready")
                                  .Status("phase: Running, containerStatuses: [{restartCount: 9}]");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemovePodsHavingTooManyRestarts", "podRestartThreshold: 5"))),
              ElementsAre("web-1>hot"));
}

TEST(Waves, NeverTakeEveryReplicaEvenIfTheBudgetWould) {
  const Plan plan = PlanFor(TenCores("old").Taint("retiring") + TenCores("new") + Replicas("web", 3, 5, "old") +
                                BudgetFor("web", "minAvailable: 0"),
                            Running("RemovePodsViolatingNodeTaints", ""));
  EXPECT_THAT(plan.moves, SizeIs(3));
  EXPECT_EQ(plan.Waves(), 2);
}

}  // namespace
}  // namespace stowage::test
