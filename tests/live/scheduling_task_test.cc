#include <gmock/gmock.h>

#include "live/test_daemon.h"
#include "support/test_cluster.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

auto IsBind(std::string_view pod, std::string_view node) {
  return AllOf(HasSubstr(fmt::format("POST /api/v1/namespaces/ns/pods/{}/binding", pod)),
               HasSubstr(fmt::format(R"("uid":"uid-{}")", pod)), HasSubstr(fmt::format(R"("name":"{}")", node)));
}

Response Unbound(std::string_view version) {
  return {200, fmt::format(R"({{"metadata": {{"uid": "uid-a", "resourceVersion": "{}"}}}})", version)};
}

// One node, "n", with one CPU.
class Scheduling : public testing::Test, public TestDaemon {
 protected:
  Scheduling() {
    Set(MakeNode("n", 1));
    StartScheduling();
  }

  std::string Answer(const Response& response = {200}) { return writer.Answer(RequestPriority::kUrgent, response); }
  std::vector<std::string> Writes() { return writer.AnswerAll(RequestPriority::kUrgent); }
  std::vector<std::string> Statuses() { return writer.AnswerAll(RequestPriority::kStatus); }

  // Sets up the claim "data", and returns a pod that uses it.
  Pod PodWithClaim(std::string_view provisioner) {
    Set(Make("StorageClass", "s",
             fmt::format(R"("provisioner": "{}", "volumeBindingMode": "WaitForFirstConsumer")", provisioner)));
    Set(MakeClaim());
    return MakePod("a", 1, R"("volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])");
  }
  PersistentVolumeClaim MakeClaim() {
    return test::ValueOf<PersistentVolumeClaim>(
        Make("PersistentVolumeClaim", "data", R"("spec": {"storageClassName": "s"})"));
  }
};

TEST_F(Scheduling, BindsAndThenTellsOfItOnce) {
  const Pod pod = MakePod("a", 1);
  Set(pod);
  EXPECT_THAT(writer.In(RequestPriority::kEvents), IsEmpty());
  EXPECT_THAT(Writes(), ElementsAre(IsBind("a", "n")));
  Set(BoundTo(pod, "n"));
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kEvents), ElementsAre(HasSubstr("Successfully assigned ns/a to n")));
  EXPECT_THAT(metrics.Text(),
              HasSubstr(R"(scheduler_schedule_attempts_total{profile="default-scheduler",result="scheduled"} 1)"));
}

TEST_F(Scheduling, LeavesAloneWhatIsNotItsToBind) {
  Set(MakePod("other", 0, R"("schedulerName": "other")"));
  Set(MakePod("gated", 0, R"("schedulingGates": [{"name": "g"}])"));
  Pod leaving = MakePod("leaving", 0);
  leaving.meta.terminating = true;
  Set(leaving);
  EXPECT_THAT(Writes(), IsEmpty());
  EXPECT_THAT(Statuses(), IsEmpty());
  Set(MakePod("gated", 0));
  EXPECT_THAT(Writes(), ElementsAre(IsBind("gated", "n")));
}

TEST_F(Scheduling, APodWaitsForItsClaimInSilenceUnlessClaimsCannotBeRead) {
  Set(MakePod("a", 1, R"("resourceClaims": [{"name": "gpu", "resourceClaimName": "c"}])"));
  EXPECT_THAT(Statuses(), IsEmpty());
  Set(ServedKind{.meta = {.name = "ResourceClaim"}, .fault = "the API server has only v1alpha3", .is_absent = true});
  EXPECT_THAT(Writes(), IsEmpty());
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("needs dynamic resource allocation, but the API server has only")));
}

TEST_F(Scheduling, APodThatDoesNotFitSleepsUntilAChangeCouldHelpIt) {
  const Pod holder = BoundTo(MakePod("holder", 1), "n");
  Set(holder);
  Set(MakePod("a", 1));
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("0/1 nodes are available: 1 Insufficient cpu.")));
  Set(MakeNode("n", 1));
  Set(holder);
  Set(BoundTo(MakePod("bystander", 0), "n"));
  Wait(1min);
  EXPECT_THAT(metrics.Text(), HasSubstr(R"(result="unschedulable"} 1)"
                                        "\n"));
  Remove(holder);
  EXPECT_THAT(Writes(), ElementsAre(IsBind("a", "n")));
}

TEST_F(Scheduling, APodIsWokenByThePodThatItWantsToJoin) {
  Node node = MakeNode("n", 1);
  node.meta.labels = {{"zone", "z"}};
  Set(node);
  Set(MakePod("a", 0, R"("affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
      [{"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "db"}}}]}})"));
  Pod db = MakePod("db", 0);
  db.meta.labels = {{"app", "db"}};
  Set(db);
  Wait(1s);
  EXPECT_THAT(Writes(), ElementsAre(IsBind("db", "n"), IsBind("a", "n")));
}

TEST_F(Scheduling, ABindWithNoReplyKeepsItsRoomUntilTheTruthIsKnown) {
  const Pod pod = MakePod("a", 1);
  Set(pod);
  Set(MakePod("b", 1));
  for (const int status : {0, 504}) {
    EXPECT_THAT(Answer({status}), IsBind("a", "n"));
    Wait(1s);
  }
  EXPECT_THAT(Answer({409}), IsBind("a", "n"));
  EXPECT_THAT(Answer({200, R"({"metadata": {"uid": "uid-a"}, "spec": {"nodeName": "n"}})"}), HasSubstr("GET "));
  Wait(10min);
  EXPECT_THAT(Writes(), IsEmpty());
  Set(BoundTo(pod, "n"));
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kEvents), testing::Contains(HasSubstr("assigned ns/a to n")));
}

TEST_F(Scheduling, ARefusedBindGivesItsRoomToTheNextPod) {
  Set(MakePod("a", 1));
  Set(MakePod("b", 1));
  Wait(2s);
  Answer({403, R"({"message": "denied by policy"})"});
  Answer({200, R"({"metadata": {"uid": "uid-a"}})"});
  Wait();
  EXPECT_THAT(Writes(), ElementsAre(IsBind("b", "n")));
  EXPECT_THAT(Statuses(), testing::Contains(AllOf(HasSubstr("SchedulerError"), HasSubstr("denied by policy"))));
}

TEST_F(Scheduling, AnAdmissionDenialIsARefusalWhateverItsCode) {
  const Pod pod = MakePod("a", 1);
  Set(pod);
  for (const int status : {401, 409, 429, 500, 503}) {
    EXPECT_THAT(Answer({status, R"({"message": "admission webhook \"w\" denied the request"})"}), IsBind("a", "n"));
    Answer(Unbound(pod.meta.resource_version));
    Wait();
    EXPECT_THAT(Statuses(), ElementsAre(HasSubstr(fmt::format("HTTP {}", status))));
    Wait(10s);
  }
}

TEST_F(Scheduling, ABindThatStaysInDoubtGivesUpItsRoomOnceItCannotLand) {
  const Pod pod = MakePod("a", 1);
  const auto names_version = HasSubstr(fmt::format(R"("resourceVersion":"{}")", pod.meta.resource_version));
  Set(pod);
  Set(MakePod("b", 1));
  for (const int status : {0, 500, 504}) {
    Wait(2s);
    EXPECT_THAT(Answer({status}), AllOf(IsBind("a", "n"), names_version));
  }
  EXPECT_THAT(Answer({0}), AllOf(HasSubstr("a/status"), names_version));
  Wait(10min);
  EXPECT_THAT(Answer({0}), IsBind("a", "n"));
  Wait(10s);
  EXPECT_THAT(Answer(Unbound("later")), HasSubstr("a/status"));
  Wait();
  EXPECT_THAT(Writes(), ElementsAre(IsBind("b", "n")));
}

TEST_F(Scheduling, WhereNoWriteToAPodWorksItsRoomIsFreedWhenTheServerHasGivenUp) {
  const Pod pod = MakePod("a", 1);
  Set(pod);
  Set(MakePod("b", 1));
  const Instant started = now;
  for (std::string last; last.find("b/binding") == std::string::npos; Wait(1s)) {
    ASSERT_LT(now, started + 3min);
    const auto& held = writer.In(RequestPriority::kUrgent);
    last = Answer(!held.empty() && held.front().request.method == "GET" ? Unbound(pod.meta.resource_version)
                                                                        : Response{500});
  }
  EXPECT_GT(now, started + 1min);
}

TEST_F(Scheduling, ABindThatLostARaceWithAnUpdateIsSentAgainAtOnce) {
  Set(MakePod("a", 1));
  Answer({409});
  Answer(Unbound("later"));
  EXPECT_THAT(Writes(), ElementsAre(AllOf(IsBind("a", "n"), HasSubstr(R"("resourceVersion":"later")"))));
}

TEST_F(Scheduling, APodWhoseBindsKeepFailingGoesBehindTheOthers) {
  const Pod pod = MakePod("a", 0, R"("priority": 10)");
  Set(pod);
  for (int i = 0; i < 2; ++i) {
    Wait(10s);
    Answer({403});
    Answer(Unbound(pod.meta.resource_version));
  }
  now += 10s;
  Set(MakePod("b", 0));
  EXPECT_THAT(Writes(), ElementsAre(IsBind("b", "n"), IsBind("a", "n")));
}

TEST_F(Scheduling, ALateReplyDoesNotTouchAPodMadeAgainUnderTheSameName) {
  Pod pod = MakePod("a", 1);
  Set(pod);
  Remove(pod);
  pod.meta.uid = "second";
  Set(pod);
  Answer({409});
  EXPECT_THAT(Writes(), ElementsAre(HasSubstr(R"("uid":"second")")));
}

TEST_F(Scheduling, ANodeThatIsMadeAgainStillHoldsThePodOnItsWay) {
  Set(MakePod("a", 1));
  Remove(MakeNode("n", 1));
  Set(MakeNode("n", 1));
  Set(MakePod("b", 1));
  EXPECT_THAT(Writes(), ElementsAre(IsBind("a", "n")));
}

TEST_F(Scheduling, ABindInDoubtMovesOnOnceItsNodeIsGone) {
  Set(MakePod("a", 1));
  Answer({0});
  Remove(MakeNode("n", 1));
  Set(MakeNode("m", 1));
  Wait(1s);
  EXPECT_THAT(Answer(Unbound("later")), HasSubstr("a/status"));
  Wait(1s);
  EXPECT_THAT(Writes(), ElementsAre(IsBind("a", "m")));
}

TEST_F(Scheduling, PreemptsOnceAndHoldsTheRoomWhileTheVictimLeaves) {
  Pod victim = BoundTo(MakePod("victim", 1), "n");
  Set(victim);
  Set(MakePod("vip", 1, R"("priority": 10)"));
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr(R"("nominatedNodeName":"n")")));
  EXPECT_THAT(Answer(), AllOf(HasSubstr("victim/status"), HasSubstr("PreemptionByScheduler")));
  EXPECT_THAT(Answer(), AllOf(HasSubstr("DELETE "), HasSubstr(R"("preconditions":{"uid":"uid-victim"})")));
  victim.status.preempted = true;
  Set(victim);
  victim.meta.terminating = true;
  Set(victim);
  Set(MakePod("low", 1));
  Wait(20s);
  EXPECT_THAT(Writes(), IsEmpty());
  Remove(victim);
  EXPECT_THAT(Writes(), ElementsAre(IsBind("vip", "n")));
}

TEST_F(Scheduling, AVictimThatCannotBeDeletedEndsTheNomination) {
  Set(BoundTo(MakePod("victim", 1), "n"));
  Set(MakePod("vip", 1, R"("priority": 10)"));
  Statuses();
  Answer();
  Answer({403});
  Wait();
  EXPECT_THAT(Statuses(),
              ElementsAre(AllOf(HasSubstr("preempting ns/victim"), HasSubstr(R"("nominatedNodeName":"")"))));
  EXPECT_THAT(writer.AnswerAll(RequestPriority::kEvents), testing::Each(Not(HasSubstr("Preempted"))));
}

TEST_F(Scheduling, AGateways404ForAVictimEndsTheNomination) {
  Set(BoundTo(MakePod("victim", 1), "n"));
  Set(MakePod("vip", 1, R"("priority": 10)"));
  Statuses();
  Answer({404, "no route"});
  Wait();
  EXPECT_THAT(Statuses(), ElementsAre(AllOf(HasSubstr("no route"), HasSubstr(R"("nominatedNodeName":"")"))));
}

TEST_F(Scheduling, BindsAPodOnlyAfterItsVolume) {
  const Pod pod = PodWithClaim("kubernetes.io/no-provisioner");
  Set(Make("PersistentVolume", "pv", R"("spec": {"storageClassName": "s"}, "status": {"phase": "Available"})"));
  Set(pod);
  EXPECT_THAT(Writes(), ElementsAre(AllOf(HasSubstr("PATCH /api/v1/persistentvolumes/pv"), HasSubstr("uid-data"))));
  Wait(1min);
  EXPECT_THAT(Writes(), IsEmpty());
  PersistentVolumeClaim claim = MakeClaim();
  claim.spec.volume_name = "pv";
  claim.bind_completed = true;
  Set(claim);
  EXPECT_THAT(Writes(), ElementsAre(IsBind("a", "n")));
}

TEST_F(Scheduling, AsksAgainWhenProvisioningFailsOrTimesOut) {
  Set(PodWithClaim("disks.example.com"));
  EXPECT_THAT(Writes(), ElementsAre(HasSubstr(R"(selected-node":"n")")));
  Set(MakeClaim());
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("provisioning failed")));
  Wait(1s);
  EXPECT_THAT(Writes(), ElementsAre(HasSubstr(R"(selected-node":"n")")));
  Wait(10min);
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("timed out")));
}

TEST_F(Scheduling, AStatusThatLostARaceIsWrittenAgainForTheNewVersion) {
  Pod pod = MakePod("a", 2);
  Set(pod);
  writer.Answer(RequestPriority::kStatus, {409});
  pod.meta.resource_version = "77";
  Set(pod);
  Wait(1s);
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr(R"("resourceVersion":"77")")));
  pod.status.unscheduled_message =
      "0/1 nodes are available: 1 Insufficient cpu. preemption: 0/1 nodes are available: 1 Preemption is not helpful "
      "for scheduling.";
  Set(pod);
  Wait(6min);
  EXPECT_THAT(Statuses(), IsEmpty());
}

TEST_F(Scheduling, AnUrgentPodOvertakesABacklogOfBinds) {
  for (int i = 0; i < 100; ++i) Set(MakePod(fmt::format("p{}", i), 0));
  Set(MakePod("vip", 0, R"("priority": 10)"));
  Writes();
  Wait();
  EXPECT_THAT(Answer(), IsBind("vip", "n"));
}

}  // namespace
}  // namespace stowage
