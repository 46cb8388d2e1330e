// The rules that no recording in tests/parity shows, and all that `check` says beyond its verdicts.

#include "rehearsed.h"

namespace stowage::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MakeWorkload Web() { return {"Deployment", "web"}; }

std::string QuotaOf(std::string_view hard) {
  return MakeObject("ResourceQuota", "q", fmt::format("spec: {{hard: {{{}}}}}", hard));
}

TEST(Check, OffersTheLeastFixOfEachKind) {
  const MakeWorkload web = Web().Replicas(2).Rolling(1, 0);
  const RolloutVerdict full =
      Rehearsed(Nodes({{"a1", 1}, {"a2", 1}}) + web.On({"a1", "a2"})).Roll(web.NewImage().Text());
  EXPECT_EQ(Outcome(full), "stalls 0/2");
  EXPECT_THAT(full.changes, ElementsAre("image"));
  EXPECT_THAT(full.reason, HasSubstr("2 Insufficient cpu"));
  EXPECT_THAT(Summaries(full.remedies), ElementsAre("Set maxUnavailable to 1.", "Add 1 node like a1."));

  const RolloutVerdict capped =
      Rehearsed(Nodes({{"a1", 9}}) + QuotaOf("cpu: 3") + web.On({"a1", "a1"})).Roll(web.Cpu("2").Text());
  EXPECT_THAT(capped.changes, ElementsAre("cpu 1 → 2"));
  EXPECT_THAT(Summaries(capped.remedies), ElementsAre("Raise cpu of quota default/q from 3 to 5.",
                                                      "Lower the cpu request of container main from 2 to 1."));
}

TEST(Check, CombinesAFixWithAHigherQuotaWhereNoneIsEnoughAlone) {
  Rehearsed cluster(Nodes({{"a1", 2}}) + QuotaOf("pods: 2"));
  EXPECT_THAT(Summaries(cluster.Roll(Web().Replicas(4).Text()).remedies),
              Contains("Add 1 node like a1, and raise pods of quota default/q from 2 to 4."));
}

TEST(Check, ScalesDownThePodsThatTheControllerWould) {
  // Only a1's pod makes room for the other workload, so that shows which one went.
  const auto frees_a1 = [](const std::function<void(size_t, MakePod&)>& change) {
    Rehearsed cluster(Nodes({{"a1", 1}, {"b1", 1}}) + Web().On({"a1", "b1"}, change));
    const std::string needs_a1 =
        MakeWorkload("Deployment", "api").PodSpec("nodeSelector: {kubernetes.io/hostname: a1}").Text();
    return Outcome(cluster.Roll(needs_a1 + Web().Replicas(1).Text())) == "completes 1/1";
  };
  const std::pair<const char*, std::function<void(bool, MakePod&)>> goes_first[] = {
      {"not yet running",
       [](bool it, MakePod& pod) { pod.Metadata("uid: u").Status(it ? "phase: Pending" : "phase: Running"); }},
      {"unready",
       [](bool it, MakePod& pod) {
         pod.Metadata("uid: u").Status(fmt::format("phase: Running, conditions: [{{type: Ready, status: '{}'}}]", !it));
       }},
      {"cheaper",
       [](bool it, MakePod& pod) {
         pod.Metadata(fmt::format("annotations: {{controller.kubernetes.io/pod-deletion-cost: '{}'}}", it ? -1 : 0));
       }},
      {"more recently ready",
       [](bool it, MakePod& pod) {
         pod.Status(fmt::format(
             "conditions: [{{type: Ready, status: 'True', lastTransitionTime: 2025-0{}-30T00:00:00Z}}]", it ? 5 : 1));
       }},
      {"more restarts",
       [](bool it, MakePod& pod) { pod.Status(fmt::format("containerStatuses: [{{restartCount: {}}}]", it ? 3 : 1)); }},
      {"younger",
       [](bool it, MakePod& pod) {
         pod.Metadata(fmt::format("creationTimestamp: 2025-0{}-30T00:00:00Z", it ? 5 : 1));
       }},
  };
  for (const auto& rule : goes_first) {
    SCOPED_TRACE(rule.first);
    EXPECT_TRUE(frees_a1([&](size_t i, MakePod& pod) { rule.second(i == 0, pod); }));
    EXPECT_FALSE(frees_a1([&](size_t i, MakePod& pod) { rule.second(i == 1, pod); }));
  }
}

TEST(Check, GivesNewPodsWhatWebhooksGaveTheOldOnes) {
  const auto with_sidecar = [](size_t, MakePod& pod) {
    pod.Spec("initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 1}}}]");
  };
  const MakeWorkload web = Web().Replicas(1).Rolling(1, 0);
  EXPECT_EQ(Outcome(Rehearsed(Nodes({{"a1", 3}}) + web.On({"a1"}, with_sidecar)).Roll(web.NewImage().Text())),
            "stalls 0/1");
  EXPECT_EQ(Outcome(Rehearsed(Nodes({{"a1", 4}}) + web.On({"a1"}, with_sidecar)).Roll(web.NewImage().Text())),
            "completes 1/1");
}

TEST(Check, ARuleThatTheReleaseDropsIsNotTakenForAWebhooks) {
  const MakeWorkload web = Web().Replicas(1).Rolling(1, 0);
  Rehearsed cluster(Nodes({{"a1", 1}, {"b1", 1}}) +
                    web.PodSpec("nodeSelector: {kubernetes.io/hostname: a1}").On({"a1"}));
  EXPECT_EQ(Outcome(cluster.Roll(web.Text())), "completes 1/1");
}

TEST(Check, ANewPodWaitsForAVolumeThatAnOldOneHoldsElsewhere) {
  const MakeWorkload web = Web().Replicas(1).PodSpec("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]");
  Rehearsed cluster(Nodes({{"a1", 1}, {"a2", 1}}) + web.On({"a1"}) +
                    MakeObject("PersistentVolumeClaim", "data", "spec: {volumeName: pv}") +
                    MakeObject("PersistentVolume", "pv", "spec: {accessModes: [ReadWriteOnce], csi: {driver: disk}}"));
  const RolloutVerdict verdict = cluster.Roll(web.NewImage().Text());
  EXPECT_THAT(verdict.reason, HasSubstr("ReadWriteOnce claim default/data"));
  EXPECT_THAT(Summaries(verdict.remedies), ElementsAre("Set maxUnavailable to 1."));
  EXPECT_EQ(Outcome(cluster.Roll(web.NewImage().Spec("strategy: {type: Recreate}").Text())), "completes 1/1");
}

TEST(Check, SaysWhyNoPodWouldRun) {
  const MakeWorkload db = MakeWorkload("StatefulSet", "db").Replicas(1);
  Rehearsed cluster(Nodes({{"a1", 4}}) + db.On({"a1"}) + QuotaOf("count/replicasets.apps: 1") +
                    MakePod("theirs").On("a1").Spec("schedulerName: volcano"));
  const struct {
    std::string release;
    const char* outcome;
    const char* reason;
  } cases[] = {
      {Web().PodSpec("schedulerName: typo").Text(), "stalls 0/1", "no scheduler called typo"},
      {Web().PodSpec("schedulerName: volcano").Text(), "unknown 0/1", "no profile for scheduler name volcano"},
      {Web().PodSpec("schedulingGates: [{name: hold}]").Text(), "stalls 0/1", "hold"},
      {Web().PodSpec("nodeName: gone").Text(), "stalls 0/1", "there is no such node"},
      {Web().PodSpec("nodeName: a1").Cpu("5").Text(), "stalls 0/1", "Insufficient cpu"},
      {Web().Rolling(0, 0).Text(), "stalls 0/1", "may not both be 0"},
      {db.Spec("volumeClaimTemplates: [{metadata: {name: data}}]").Text(), "stalls 0/1",
       "volumeClaimTemplates cannot be changed"},
      {MakeWorkload("Job", "etl").Spec("suspend: true").Text(), "stalls 0/1", "suspended"},
      {Web().Text() + QuotaOf("count/replicasets.apps: 0"), "stalls 0/1", "a new ReplicaSet is refused"},
      {MakeObject("RayCluster", "ray", "spec: {groups: [{template: {spec: {containers: [{name: c}]}}}]}"),
       "unknown 0/0", "RayCluster"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.reason);
    const RolloutVerdict verdict = cluster.Roll(c.release);
    EXPECT_EQ(Outcome(verdict), c.outcome);
    EXPECT_THAT(verdict.reason, HasSubstr(c.reason));
  }
}

TEST(Check, SaysWhenARaceDecides) {
  const MakeWorkload api("Deployment", "api");
  const CheckResult rivals = Rehearsed(Nodes({{"a1", 1}})).Check(Web().Text() + api.Text());
  EXPECT_EQ(rivals.workloads[0].result, RolloutVerdict::Result::kRace);
  EXPECT_EQ(rivals.workloads[1].result, RolloutVerdict::Result::kRace);

  // A pod that was Pending before may take the room that the old pod leaves.
  const MakeWorkload web = Web().Replicas(1).Rolling(0, 1);
  EXPECT_EQ(Rehearsed(Nodes({{"a1", 1}}) + web.On({"a1"}) + api.On({""})).Roll(web.NewImage().Text()).result,
            RolloutVerdict::Result::kRace);
  const CheckResult beside =
      Rehearsed(Nodes({{"a1", 1}}) + web.On({"a1"}) + api.Cpu("2").On({""})).Check(web.NewImage().Text());
  EXPECT_EQ(Outcome(beside.workloads[0]), "completes 1/1");
  EXPECT_EQ(beside.pending_before, 1);
  EXPECT_THAT(beside.displaced, IsEmpty());
}

TEST(Check, JobsGiveTheirRoomBack) {
  const MakeWorkload job("Job", "migrate");
  const std::string cron =
      MakeObject("CronJob", "nightly",
                 "spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, "
                 "containers: [{name: c, resources: {requests: {cpu: 2}}}]}}}}}");
  Rehearsed cluster(Nodes({{"a1", 1}}));
  const CheckResult hooked =
      cluster.Check(Web().Text() + job.Metadata("annotations: {helm.sh/hook: pre-upgrade}").Text() + cron +
                    MakeWorkload("Job", "smoke").Metadata("annotations: {helm.sh/hook: test}").Text());
  ASSERT_EQ(hooked.workloads.size(), 3);
  EXPECT_EQ(Outcome(hooked.workloads[0]), "completes 1/1");
  EXPECT_EQ(Outcome(hooked.workloads[1]), "completes 1/1");
  EXPECT_EQ(Outcome(hooked.workloads[2]), "stalls 0/1");
  EXPECT_EQ(Outcome(cluster.Check(job.Text() + MakeWorkload("Job", "second").Text()).workloads[1]), "completes 0/1");
}

TEST(Check, NamesWhatPreemptsADisplacedWorkload) {
  Rehearsed cluster(Nodes({{"a1", 2}}) + MakeWorkload("Deployment", "batch").On({"a1", "a1"}));
  const CheckResult result =
      cluster.Check(Web().PodSpec("priorityClassName: high").Text() + MakeObject("PriorityClass", "high", "value: 9"));
  EXPECT_THAT(Outcomes(result.displaced), ElementsAre("default/batch 1/2"));
  EXPECT_THAT(result.displaced[0].reason, HasSubstr("Deployment default/web preempts it"));
}

TEST(Check, ADaemonSetStallsOnceItsAllowanceIsStuck) {
  const MakeWorkload agent("DaemonSet", "agent");
  const std::string nodes = Nodes({{"a1", 1}, {"a2", 2}, {"a3", 2}}) + MakeNode("b1").Taint("reserved");
  const std::string running = nodes + agent.On({"a1", "a2", "a3"});
  EXPECT_EQ(Outcome(Rehearsed(running).Roll(agent.Cpu("2").Text())), "stalls 0/3");
  EXPECT_EQ(Outcome(Rehearsed(running).Roll(
                agent.Cpu("2").Spec("updateStrategy: {rollingUpdate: {maxUnavailable: 34%}}").Text())),
            "stalls 2/3");
  EXPECT_THAT(Summaries(Rehearsed(running).Roll(agent.NewImage().Rolling(1, 0).Text()).remedies),
              Contains("Set maxSurge to 0 and maxUnavailable to 1."));
}

TEST(Check, ListsADaemonSetThatIsPreempted) {
  Rehearsed cluster(Nodes({{"a1", 1}}) + MakeWorkload("DaemonSet", "agent").On({"a1"}) +
                    MakeObject("PriorityClass", "high", "value: 9"));
  EXPECT_THAT(Outcomes(cluster.Check(Web().PodSpec("priorityClassName: high").Text()).displaced),
              ElementsAre("default/agent 0/1"));
}

TEST(Check, ADaemonOnATaintedNodeDoesNotMakeUpForAMissingOne) {
  const MakeWorkload agent("DaemonSet", "agent");
  const std::string stored = MakeNode("b1", "cpu: 1").Metadata("uid: u");
  Rehearsed cluster(stored + MakeNode("a1").Taint("reserved") + agent.On({"a1"}) + Web().On({"b1"}));
  EXPECT_THAT(cluster.Roll(agent.Text()).reason, HasSubstr("1 pod Pending"));
}

TEST(Check, UpdatedPodsBelowAPartitionDoNotMakeUpForOneAbove) {
  const MakeWorkload db =
      MakeWorkload("StatefulSet", "db").Replicas(2).Spec("updateStrategy: {rollingUpdate: {partition: 1}}");
  std::string stuck = db.On({"a1", "a1"}, [](size_t i, MakePod& pod) {
    pod.Labels(i == 0 ? "controller-revision-hash: good" : "controller-revision-hash: bad")
        .Metadata("uid: u")
        .Status(fmt::format("phase: Running, conditions: [{{type: Ready, status: '{}'}}]", i == 0 ? "True" : "False"));
  });
  stuck.insert(stuck.find("spec:"), "status: {currentRevision: good, updateRevision: good}, ");
  const RolloutVerdict verdict = Rehearsed(Nodes({{"a1", 2}}) + stuck).Roll(db.Text());
  EXPECT_EQ(Outcome(verdict), "stalls 1/2");
  EXPECT_THAT(verdict.reason, HasSubstr("waits for db-1"));
}

TEST(Check, OffersToMendAMisspeltLabelAndToHonorNodeAffinity) {
  Rehearsed cluster(Nodes({{"alpha", 4}, {"bravo", 4}}));
  EXPECT_THAT(Summaries(cluster.Roll(Web().PodSpec("nodeSelector: {kubernetes.io/hostname: alpho}").Text()).remedies),
              Contains(HasSubstr("alpha")));
  const MakeWorkload spread = Web().Replicas(2).PodSpec(
      "nodeSelector: {kubernetes.io/hostname: alpha}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: "
      "kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: Ignore, labelSelector: "
      "{matchLabels: {app: web}}}]");
  EXPECT_THAT(Summaries(cluster.Roll(spread.Text()).remedies), Contains(HasSubstr("nodeAffinityPolicy")));
}

TEST(Check, LeavesTheClusterAsItWas) {
  const MakeWorkload web = Web().Replicas(3).Rolling(1, 0);
  Rehearsed cluster(Nodes({{"a1", 2}, {"b1", 2}}) + QuotaOf("pods: 4") + web.On({"a1", "a1", "b1"}));
  const auto answers = [&] {
    return Names{Outcome(cluster.Roll(web.NewImage().Text())), Outcome(cluster.Roll(web.Cpu("2").Text())),
                 Outcomes(cluster.Lose({"a1"}).workloads).at(0),
                 std::to_string(cluster.Drain({"a1", "b1"}, 1).nodes_drained),
                 std::to_string(cluster.cluster().AllPods().size() + cluster.cluster().nodes().size())};
  };
  const Names expected = {"completes 3/3", "stalls 0/3", "default/web 2/3", "2", "5"};
  EXPECT_EQ(answers(), expected);
  EXPECT_EQ(answers(), expected);
}

}  // namespace
}  // namespace stowage::test
