// The rules that no recording in tests/parity shows, and all that `drill` says beyond its lists.

#include "rehearsed.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MakeWorkload Api() { return {"Deployment", "api"}; }

std::string BudgetOf(std::string_view rule) {
  return MakeObject("PodDisruptionBudget", "api",
                    fmt::format("spec: {{{}, selector: {{matchLabels: {{app: api}}}}}}", rule));
}

TEST(Outage, TellsWhatRecoversFromWhatDoesNot) {
  const char* spread =
      "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, "
      "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
  const DrillResult result =
      Rehearsed(Nodes({{"a1", 9}, {"b1", 9}}) + Api().On({"a1", "a1"}) + BudgetOf("minAvailable: 1") +
                MakeWorkload("Deployment", "web").PodSpec(spread).On({"a1", "b1"}) +
                MakeWorkload("StatefulSet", "db").On({"a1"}))
          .Lose({"a1"});
  EXPECT_THAT(Outcomes(result.workloads), ElementsAre("default/db 0/1", "default/web 1/2"));
  EXPECT_THAT(Summaries(result.workloads[0].remedies), ElementsAre(HasSubstr("out-of-service")));
  EXPECT_THAT(Summaries(result.workloads[1].remedies), ElementsAre(HasSubstr("nodeTaintsPolicy: Honor")));
  EXPECT_THAT(Outcomes(result.down_until_replaced), ElementsAre("default/api 2/2"));
  ASSERT_EQ(result.under_budget.size(), 1);
  EXPECT_EQ(result.under_budget[0].lowest, 0);
  EXPECT_EQ(result.under_budget[0].healthy, 2);
}

TEST(Outage, EvictsNothingWhereMostOfASmallZoneOrAllOfTheClusterIsLost) {
  const auto recovers = [](int zone_size, int lost, int elsewhere = 1) {
    std::map<std::string, int> slots;
    Names hit;
    for (int i = 0; i < zone_size; ++i) slots[fmt::format("a{}", i)] = 1;
    for (int i = 0; i < elsewhere; ++i) slots[fmt::format("b{}", i)] = 1;
    for (int i = 0; i < lost; ++i) hit.push_back(fmt::format("a{}", i));
    const DrillResult result = Rehearsed(Nodes(slots) + Api().On({"a0"})).Lose(hit);
    return result.workloads.empty() || result.workloads[0].reason.find("evicts nothing") == std::string::npos;
  };
  EXPECT_TRUE(recovers(3, 2));
  EXPECT_TRUE(recovers(20, 10));
  EXPECT_FALSE(recovers(20, 11));
  EXPECT_TRUE(recovers(20, 20));
  EXPECT_FALSE(recovers(50, 49));
  EXPECT_TRUE(recovers(51, 50));
  EXPECT_FALSE(recovers(2, 2, 0));
}

TEST(Outage, OffersNodesWhereRoomIsShort) {
  const DrillResult result =
      Rehearsed(Nodes({{"a1", 4}, {"b1", 2}}) + Api().On({"a1", "a1", "a1", "a1", "b1"})).Lose({"a1"});
  EXPECT_THAT(Outcomes(result.workloads), ElementsAre("default/api 2/5"));
  EXPECT_THAT(Summaries(result.workloads[0].remedies), ElementsAre("Add 2 nodes like b1."));
}

TEST(Outage, CountsAJobsEarlierFailures) {
  const auto lose = [](int failed) {
    std::string job = MakeWorkload("Job", "etl").On({"a1", "b1"});
    job.insert(job.find("spec:"), fmt::format("status: {{failed: {}}}, ", failed));
    return Rehearsed(Nodes({{"a1", 1}, {"b1", 2}}) + job).Lose({"a1"});
  };
  EXPECT_THAT(lose(5).workloads, IsEmpty());
  EXPECT_THAT(Outcomes(lose(6).workloads), ElementsAre("default/etl 0/2"));
  EXPECT_THAT(Summaries(lose(6).workloads.at(0).remedies), ElementsAre("Raise backoffLimit from 6 to 7."));
}

TEST(Outage, DoesNotGuessWhatAnOperatorDoesWithAPodThatNeverGoes) {
  Rehearsed cluster(Nodes({{"a1", 1}, {"b1", 1}}) +
                    MakePod("kafka-0", "cpu: 1").OwnedBy("StrimziPodSet", "kafka").On("a1"));
  const DrillResult lost = cluster.Lose({"a1"});
  EXPECT_THAT(lost.workloads, IsEmpty());
  EXPECT_THAT(Outcomes(lost.unknown), ElementsAre("default/kafka 1/1"));
  const DrillResult drained = cluster.Drain({"a1"});
  EXPECT_THAT(drained.unknown, IsEmpty());
  EXPECT_THAT(drained.warnings, ElementsAre(HasSubstr("copy of itself")));
}

TEST(Outage, ASnapshotWithoutTolerationSecondsDoesNotMeanForEver) {
  const auto as_old_snapshots_have_it = [](size_t, MakePod& pod) {
    pod.Metadata("uid: u")
        .Status("phase: Running")
        .Spec("tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute}]");
  };
  EXPECT_THAT(
      Rehearsed(Nodes({{"a1", 1}, {"b1", 1}}) + Api().On({"a1"}, as_old_snapshots_have_it)).Lose({"a1"}).workloads,
      IsEmpty());
}

TEST(Drain, SurgesNewNodesWithTheirDaemonsRoundByRound) {
  const std::string nodes = Nodes({{"a1", 2}, {"a2", 2}, {"a3", 2}});
  const Names all = {"a1", "a2", "a3"};
  Rehearsed cluster(nodes + Api().On(all) + MakeWorkload("DaemonSet", "agent").On(all) + BudgetOf("maxUnavailable: 1"));
  EXPECT_EQ(cluster.Drain(all).blocked.size(), 2);
  const DrillResult surged = cluster.Drain(all, 2);
  EXPECT_FALSE(surged.IsStuck());
  EXPECT_EQ(surged.rounds, 2);
  EXPECT_EQ(surged.nodes_drained, 3);

  // The DaemonSet's template has grown since its pods were made, so a new node has less room than the old.
  std::string grown = MakeWorkload("DaemonSet", "agent").On(all);
  grown.replace(grown.find("cpu: 1"), 6, "cpu: 2");
  EXPECT_THAT(Outcomes(Rehearsed(nodes + Api().On(all) + grown).Drain(all, 1).workloads),
              ElementsAre("default/api 0/3"));
}

TEST(Drain, EvictsAPendingPodWhateverItsBudget) {
  const auto starting = [](size_t, MakePod& pod) { pod.Metadata("uid: u").Status("phase: Pending"); };
  const std::string rest = Nodes({{"a1", 1}, {"b1", 1}}) + BudgetOf("minAvailable: 1");
  EXPECT_THAT(Rehearsed(rest + Api().On({"a1"}, starting)).Drain({"a1"}).blocked, IsEmpty());
  const DrillResult running = Rehearsed(rest + Api().On({"a1"})).Drain({"a1"});
  ASSERT_EQ(running.blocked.size(), 1);
  EXPECT_EQ(running.nodes_drained, 0);
  EXPECT_THAT(Summaries(running.blocked[0].remedies),
              ElementsAre("Set minAvailable: 0 on budget default/api, which lets its last pod go down."));
}

TEST(Drain, NeverEndsOnAnUnreachableNodeThatHasPods) {
  const std::string nodes = Nodes({{"b1", 1}}) + MakeNode("a1").Taint("node.kubernetes.io/unreachable");
  const DrillResult result = Rehearsed(nodes + Api().On({"a1"})).Drain({"a1"});
  ASSERT_EQ(result.blocked.size(), 1);
  EXPECT_THAT(result.blocked[0].reason, HasSubstr("stays Terminating"));
  EXPECT_EQ(result.nodes_drained, 0);
  EXPECT_EQ(Rehearsed(nodes).Drain({"a1"}).nodes_drained, 1);
}

TEST(Drain, ABudgetsStatusShowsThatAnOperatorHasNoScale) {
  const auto blocked = [](std::string_view reason) {
    std::string text = Nodes({{"a1", 1}, {"b1", 2}});
    for (const char* node : {"a1", "b1"}) text += MakePod(node).Labels("app: api").OwnedBy("PodSet", "api").On(node);
    std::string budget = BudgetOf("maxUnavailable: 1");
    budget.insert(budget.find("spec:"), fmt::format("status: {{conditions: [{{reason: {}}}]}}, ", reason));
    return Rehearsed(text + budget).Drain({"a1"}).blocked.size();
  };
  EXPECT_EQ(blocked("SyncFailed"), 1);
  EXPECT_EQ(blocked("SufficientPods"), 0);
}

TEST(Drain, PassesOverMirrorPods) {
  const std::string mirror = MakePod("etcd").On("a1").Metadata("annotations: {kubernetes.io/config.mirror: x}");
  EXPECT_FALSE(Rehearsed(Nodes({{"a1", 1}}) + mirror).Drain({"a1"}, 1).IsStuck());
}

TEST(Drain, ReplacesAPodBelowThePartitionFromItsOldRevision) {
  const auto drain = [](int partition) {
    const auto old_pod = [](size_t, MakePod& pod) { pod.Labels("controller-revision-hash: db-old"); };
    std::string db = MakeWorkload("StatefulSet", "db")
                         .Spec(fmt::format("updateStrategy: {{rollingUpdate: {{partition: {}}}}}", partition))
                         .On({"a1"}, old_pod);
    db.replace(db.find("cpu: 1"), 6, "cpu: 2");
    db.insert(db.find("spec:"), "status: {currentRevision: db-old, updateRevision: db-new}, ");
    return Rehearsed(Nodes({{"a1", 2}, {"b1", 1}}) + db).Drain({"a1"}).IsStuck();
  };
  EXPECT_FALSE(drain(1));
  EXPECT_TRUE(drain(0));
}

}  // namespace
}  // namespace stowage::test
