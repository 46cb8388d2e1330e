// What a plan must not do, and what it says when it does nothing.

#include <gmock/gmock.h>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using enum PlanMode;

TEST(Restraint, StaleOrMissingUsageMovesNothing) {
  constexpr const char* kFresh = "timestamp: '2025-05-31T23:59:00Z'";
  constexpr const char* kStale = "timestamp: '2025-05-31T23:50:00Z'";
  const auto plan = [](std::string_view hot, std::string_view pod, std::string_view idle, bool is_dump = false) {
    TestCluster cluster(TenCores("hot") + TenCores("idle") + Replica("web", 10, "hot") +
                        MakeObject("NodeMetrics", "hot", fmt::format("{}, usage: {{cpu: 9}}", hot)) +
                        MakeObject("NodeMetrics", "idle", fmt::format("{}, usage: {{{}}}", hot, idle)) +
                        MakeObject("PodMetrics", "web", fmt::format("{}, containers: [{{usage: {{cpu: 3}}}}]", pod)));
    const Policy policy = Unwrap(PolicyOf(
        "metricsProviders: [{source: KubernetesMetrics}]\n" +
        Running("LowNodeUtilization", std::string(kCpuBand) + ", metricsUtilization: {source: KubernetesMetrics}")));
    return MovesOf(Unwrap(PlanRebalance(cluster.scheduler(), policy,
                                        {.mode = kSteered, .now = TestNow(), .dates_by_newest_sample = is_dump})));
  };
  EXPECT_THAT(plan(kFresh, kFresh, "cpu: 1"), ElementsAre("web>idle"));
  EXPECT_THAT(plan(kStale, kFresh, "cpu: 1"), IsEmpty());
  EXPECT_THAT(plan(kFresh, kStale, "cpu: 1"), IsEmpty());
  EXPECT_THAT(plan(kFresh, kFresh, "memory: 1Gi"), IsEmpty());
  EXPECT_THAT(plan(kStale, kStale, "cpu: 1", true), ElementsAre("web>idle"));
}

TEST(Restraint, AThresholdSaysNothingOfANodeThatLacksItsResource) {
  const std::string cluster = TenCores("a") + TenCores("b") + Replica("web", 10, "a") + Ballast(50, "b");
  const std::string policy = Running("HighNodeUtilization", "thresholds: {nvidia.com/gpu: 50}");
  const Plan plan = PlanFor(cluster, policy, kSteered);
  EXPECT_THAT(plan.moves, IsEmpty());
  EXPECT_EQ(plan.utilization.at(0).nodes.at(0).reason, "it has no nvidia.com/gpu");
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).NodesIn(NodeClass::kUnderutilized), SizeIs(2));
  const std::string with_cpu = Running("HighNodeUtilization", "thresholds: {cpu: 20, nvidia.com/gpu: 50}");
  EXPECT_THAT(MovesOf(PlanFor(cluster, with_cpu, kSteered)), ElementsAre("web>b"));
}

TEST(Restraint, OnlyAPodThatBreaksAHardRuleTakesANodeThatIsKeptEmpty) {
  const std::string policy =
      "profiles: [{pluginConfig: [{name: HighNodeUtilization, args: {thresholds: {cpu: 20}}}, {name: "
      "RemoveDuplicates}, {name: RemovePodsViolatingNodeTaints}], plugins: {balance: {enabled: [HighNodeUtilization, "
      "RemoveDuplicates]}, deschedule: {enabled: [RemovePodsViolatingNodeTaints]}}}]";
  const std::string rest = TenCores("empty") + Replicas("web", 2, 30, "full");
  EXPECT_THAT(PlanFor(TenCores("full") + rest, policy, kSteered).moves, IsEmpty());
  EXPECT_THAT(PlanFor(TenCores("full").Taint("retiring") + rest, policy, kSteered).moves, SizeIs(2));
}

TEST(Restraint, AffinityMustOutlastThePodsThatAreLeaving) {
  const auto plan = [](std::string_view companion) {
    return PlanFor(TenCores("old").Taint("retiring") + TenCores("new") + Replica("db", 10, "new").Metadata(companion) +
                       Replica("web", 10, "old")
                           .Spec("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{"
                                 "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}"),
                   Running("RemovePodsViolatingNodeTaints", ""));
  };
  EXPECT_THAT(MovesOf(plan("generation: 1")), ElementsAre("web>new"));
  EXPECT_THAT(WhyKept(plan("deletionTimestamp: '2025-06-01T00:00:00Z'"), "web"), HasSubstr("a pod that is leaving"));
}

TEST(Restraint, AnEvictAnnotationThatIsFalseIsHeededOrNamed) {
  const std::string cluster =
      TenCores("old").Taint("retiring") + TenCores("new") +
      Replica("dns", 10, "old").Metadata("annotations: {descheduler.alpha.kubernetes.io/evict: 'false'}");
  const std::string policy = Running("RemovePodsViolatingNodeTaints", "");
  EXPECT_THAT(WhyKept(PlanFor(cluster, policy), "dns"), HasSubstr("evict is false"));
  EXPECT_THAT(PlanFor(cluster, policy, kUnverified).notes, Contains(HasSubstr("is false on default/dns")));
}

TEST(Restraint, APlanWithNoMoveSaysWhy) {
  const std::string cluster = TenCores("a").Taint("soft", "PreferNoSchedule") + TenCores("b") +
                              Replica("web", 10, "a") + MakePod("waiting").Status("phase: Pending").Labels("app: late");
  const auto notes = [&](std::string_view strategy, std::string_view args) {
    return PlanFor(cluster, Running(strategy, args)).notes;
  };
  EXPECT_THAT(notes("PodLifeTime", "states: [Pending], labelSelector: {matchLabels: {app: late}}"),
              ElementsAre(HasSubstr("passes over default/waiting, since it looks only at pods that are bound")));
  EXPECT_THAT(notes("RemovePodsViolatingNodeTaints", ""), ElementsAre(HasSubstr("includePreferNoSchedule")));
  EXPECT_THAT(notes("RemoveDuplicates", "namespaces: {include: [shop]}"), ElementsAre(HasSubstr("its namespaces")));
}

TEST(Reach, AFullNodeLeavesTheOthersALargerShareOfDuplicates) {
  const std::string cluster = TenCores("a") + TenCores("b") + TenCores("c") + Replicas("web", 7, 1, "a") +
                              Replicas("web", 4, 1, "b") + Ballast(100, "c");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemoveDuplicates", ""))), ElementsAre("web-a-0>b"));
}

TEST(Reach, AProfileMayCountOnAnAutoscaler) {
  const std::string nodes = TenCores("old").Taint("retiring") + TenCores("full") + Ballast(90, "full");
  const std::string cluster = nodes + Replicas("web", 2, 20, "old");
  const std::string policy = Running("RemovePodsViolatingNodeTaints", "");
  const std::string trusting = policy + "  waitForAutoscaler: true";
  EXPECT_THAT(PlanFor(cluster, policy).moves, IsEmpty());
  const Plan plan = PlanFor(cluster, trusting);
  EXPECT_THAT(MovesOf(plan), ElementsAre("web-old-0", "web-old-1"));
  EXPECT_EQ(plan.Waves(), 2);
  EXPECT_TRUE(plan.moves.at(0).awaits_node);
  EXPECT_THAT(plan.notes, Contains(HasSubstr("has not been checked")));
  EXPECT_THAT(PlanFor(nodes + Replica("web", 20, "old").Priority(9), trusting).moves, IsEmpty()) << "it would preempt";
}

TEST(Reach, FailedPodsAreRemovedFromASingleNode) {
  const std::string cluster = TenCores("only") + Replica("job", 1, "only").Status("phase: Failed, reason: Evicted");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemoveFailedPods", "minPodLifetimeSeconds: 0"))), ElementsAre("job"));
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("PodLifeTime", "states: [Evicted]"))), ElementsAre("job"));
}

TEST(Reach, PodLifeTimeSelectsByConditions) {
  const Policy policy = Unwrap(
      PolicyOf(Running("PodLifeTime", "conditions: [{reason: PodCompleted, minTimeSinceLastTransitionSeconds: 60}]")));
  EXPECT_TRUE(policy.ReadsPodConditions());
  const auto is_selected = [&](const char* reason, int seconds) {
    const Pod pod{.status = {.conditions = {{"Ready", "False", reason, TestNow() - std::chrono::seconds(seconds)}}}};
    return std::get<RemovalArgs>(policy.profiles[0].strategies[0].args).EvictionReason(pod, TestNow()).has_value();
  };
  EXPECT_TRUE(is_selected("PodCompleted", 60));
  EXPECT_FALSE(is_selected("PodCompleted", 59));
  EXPECT_FALSE(is_selected("PodFailed", 60));
}

}  // namespace
}  // namespace stowage::test
