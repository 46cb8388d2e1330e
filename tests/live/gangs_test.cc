#include <gmock/gmock.h>

#include "gangs/dialect.h"
#include "live/scheduling/gangs/gang_coordinator.h"
#include "live/scheduling/gangs/group_status_task.h"
#include "live/test_daemon.h"
#include "support/gangs.h"
#include "support/test_cluster.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

auto Binds(std::string_view pod) { return HasSubstr(fmt::format("/pods/{}/binding", pod)); }

// The nodes n0 and n1, with one CPU each.
class LiveGangs : public testing::Test, public TestDaemon {
 protected:
  LiveGangs() {
    for (const char* name : {"n0", "n1"}) Set(MakeNode(name, 1));
    StartScheduling();
  }

  std::vector<std::string> Writes() { return writer.AnswerAll(RequestPriority::kUrgent); }
  std::vector<std::string> Statuses() { return writer.AnswerAll(RequestPriority::kStatus); }

  Object Group(std::string_view name, std::string_view spec, std::string_view api = test::kVolcanoApi, int day = 1) {
    return Make("PodGroup", name, fmt::format("apiVersion: {}, spec: {{{}}}", api, spec),
                fmt::format("creationTimestamp: 2026-01-0{}T00:00:00Z", day));
  }
  // Of the Volcano group that its name begins with.
  Pod Member(std::string_view name, std::string_view spec = "") {
    Pod pod = MakePod(name, 1, spec);
    pod.meta.annotations = {{"scheduling.k8s.io/group-name", std::string(name.substr(0, 1))}};
    return pod;
  }
  void SetGang(std::string_view name, int size, std::string_view more = "", int day = 1) {
    Set(Group(name, fmt::format("minMember: {}, {}", size, more), test::kVolcanoApi, day));
    for (int i = 0; i < size; ++i) Set(Member(fmt::format("{}{}", name, i)));
  }
  std::array<Pod, 2> FillNodes() {
    std::array<Pod, 2> pods = {BoundTo(MakePod("x0", 1), "n0"), BoundTo(MakePod("x1", 1), "n1")};
    for (const Pod& pod : pods) Set(pod);
    return pods;
  }
  // Its second member waits for a volume.
  void SetGangWithClaim() {
    Set(Make("StorageClass", "s", "provisioner: p, volumeBindingMode: WaitForFirstConsumer"));
    Set(Make("PersistentVolumeClaim", "data", "spec: {storageClassName: s}"));
    Set(Group("g", "minMember: 2"));
    Set(Member("g0"));
    Set(Member("g1", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"));
  }
};

TEST_F(LiveGangs, WaitForTheirGroupAndTheirMembersAndSayWhy) {
  Set(Member("g0"));
  Wait(2s);
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("there is no Volcano PodGroup ns/g")));
  Set(Member("g0"));  // As the write of its status does.
  Set(Group("g", "minMember: 2"));
  Wait(2s);
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("only 1 of 2 members")));
  EXPECT_THAT(Writes(), IsEmpty());
  Set(Group("g", "minMember: 1"));
  Wait(2s);
  EXPECT_THAT(Writes(), ElementsAre(Binds("g0")));
}

TEST_F(LiveGangs, ThatArriveQuicklyCostNoWriteButTheirBinds) {
  SetGang("g", 2);
  EXPECT_THAT(Writes(), UnorderedElementsAre(Binds("g0"), Binds("g1")));
  EXPECT_THAT(Statuses(), IsEmpty());
}

TEST_F(LiveGangs, CountMembersThatHaveSucceededWhereTheirDialectDoes) {
  Set(Group("g", "minMember: 2"));
  Set(Member("g0"));
  Set(SucceededPod{.meta = {.ns = "ns", .name = "g1"}, .group_key = "Volcano/ns/g"});
  Wait(1s);
  EXPECT_THAT(Writes(), ElementsAre(Binds("g0")));
}

TEST_F(LiveGangs, TakeFreedRoomInOrderOfAge) {
  const std::array<Pod, 2> running = FillNodes();
  SetGang("y", 2, "", 2);
  SetGang("o", 2, "", 1);
  for (const Pod& pod : running) Remove(pod);
  Wait(10s);
  EXPECT_THAT(Writes(), UnorderedElementsAre(Binds("o0"), Binds("o1")));
}

TEST_F(LiveGangs, BindNoMemberUntilEveryPreBindIsDone) {
  SetGangWithClaim();
  EXPECT_THAT(Writes(), ElementsAre(HasSubstr("/persistentvolumeclaims/data")));
  Wait(10s);
  EXPECT_THAT(Writes(), IsEmpty());
  Set(Make("PersistentVolume", "pv", "spec: {storageClassName: s, claimRef: {namespace: ns, name: data}}"));
  Set(Make("PersistentVolumeClaim", "data", "spec: {storageClassName: s, volumeName: pv}, status: {phase: Bound}",
           "annotations: {pv.kubernetes.io/bind-completed: 'yes'}"));
  EXPECT_THAT(Writes(), UnorderedElementsAre(Binds("g0"), Binds("g1")));
}

TEST_F(LiveGangs, GiveAllTheirRoomBackIfAPreBindFails) {
  SetGangWithClaim();
  writer.Answer(RequestPriority::kUrgent, {Response::kForbidden});
  Wait();
  for (const char* name : {"a", "b"}) Set(MakePod(name, 1));
  EXPECT_THAT(Writes(), ElementsAre(Binds("a"), Binds("b")));
}

TEST_F(LiveGangs, BindNoMemberIfOneIsDeletedDuringPreBind) {
  SetGangWithClaim();
  Writes();
  Remove(Member("g1"));
  Wait(10s);
  EXPECT_THAT(Writes(), IsEmpty());
  EXPECT_THAT(Statuses(), ElementsAre(HasSubstr("only 1 of 2 members")));
}

TEST_F(LiveGangs, KeepTheNodeOfAMemberWhoseBindFailsAndTryAgain) {
  SetGang("g", 2);
  Set(MakePod("rival", 1));
  EXPECT_THAT(writer.Answer(RequestPriority::kUrgent), Binds("g0"));
  EXPECT_THAT(writer.Answer(RequestPriority::kUrgent, {Response::kForbidden}), Binds("g1"));
  EXPECT_THAT(writer.Answer(RequestPriority::kUrgent, {Response::kForbidden}), HasSubstr("GET"));
  Wait();
  EXPECT_THAT(Writes(), IsEmpty());
  Wait(10s);
  EXPECT_THAT(Writes(), ElementsAre(Binds("g1")));
}

TEST_F(LiveGangs, PreemptOnceAndHoldTheRoomWithTheGroupsPriority) {
  Set(Make("PriorityClass", "high", "value: 100"));
  std::array<Pod, 2> victims = FillNodes();
  SetGang("g", 2, "priorityClassName: high");
  EXPECT_THAT(Writes(), AllOf(SizeIs(2), Each(HasSubstr("DisruptionTarget"))));
  EXPECT_THAT(Writes(), AllOf(SizeIs(2), Each(HasSubstr("DELETE"))));
  for (Pod& victim : victims) {
    victim.meta.terminating = victim.status.preempted = true;
    Set(victim);
  }
  Remove(victims[0]);
  Set(MakePod("middle", 1, "priority: 50, preemptionPolicy: Never"));
  Wait(10s);
  EXPECT_THAT(Writes(), IsEmpty());
  Remove(victims[1]);
  EXPECT_THAT(Writes(), UnorderedElementsAre(Binds("g0"), Binds("g1")));
}

TEST_F(LiveGangs, HaveRoomKeptOnlyAfterTheWaitAndOnlyFromPodsThatRankAfterThem) {
  const std::array<Pod, 2> running = FillNodes();
  SetGang("g", 2);
  Remove(running[0]);
  const auto is_bound = [&](const Pod& pod) {
    Set(pod);
    const bool was_sent = !Writes().empty();
    Remove(pod);
    return was_sent;
  };
  EXPECT_TRUE(is_bound(MakePod("early", 1)));
  Wait(kDefaultGangReserveAfter);
  EXPECT_FALSE(is_bound(MakePod("late", 1)));
  EXPECT_TRUE(is_bound(MakePod("urgent", 1, "priority: 1")));
  Pod older = MakePod("older", 1);
  older.meta.created = ParseTime("2025-01-01T00:00:00Z");
  EXPECT_TRUE(is_bound(older));
  EXPECT_THAT(Statuses(), Each(HasSubstr(R"("nominatedNodeName":"")"))) << "an autoscaler must still see them wait";

  for (const char* name : {"g0", "g1"}) Remove(Member(name));
  Wait(1s);
  EXPECT_TRUE(is_bound(MakePod("last", 1)));
}

// The gang's one member needs both GPUs of a node, and a pod that needs one must not get the first that is free.
class KeptGpus : public LiveGangs {
 protected:
  void ExpectKept(Pod member, const Pod& holder, const Pod& rival) {
    member.meta.annotations = Member("g0").meta.annotations;
    Set(BoundTo(holder, "n0"));
    Set(Group("g", "minMember: 1"));
    Set(member);
    Wait(kDefaultGangReserveAfter);
    Set(rival);
    EXPECT_THAT(Writes(), IsEmpty());
    Remove(member);
    Wait(10s);
    Wait(10s);
    EXPECT_THAT(Writes(), SizeIs(1));
  }
};

TEST_F(KeptGpus, WhereTheyAreShared) {
  Set(Make("Node", "n0", "status: {allocatable: {pods: 9, nvidia.com/gpu: 2}}"));
  const auto asking = [&](std::string_view name, int percent) {
    return test::ValueOf<Pod>(
        Make("Pod", name,
             fmt::format("spec: {{containers: [{{name: c, resources: {{requests: {{koordinator.sh/gpu: {}}}}}}}]}}",
                         percent)));
  };
  ExpectKept(asking("g0", 200), asking("holder", 100), asking("rival", 50));
}

TEST_F(KeptGpus, WhereTheyAreClaimed) {
  for (Object& object : test::DecodeAll(test::MakeGpuSlice("n0", 2))) Set(std::move(object));
  const auto claiming = [&](std::string_view name, int devices, std::string_view status = "") {
    Set(Make("ResourceClaim", name, fmt::format("spec: {{{}}}, status: {{{}}}", test::GpuClaimSpec(devices), status)));
    return MakePod(name, 0, fmt::format("resourceClaims: [{{name: gpu, resourceClaimName: {}}}]", name));
  };
  const Pod holder =
      claiming("holder", 1,
               "reservedFor: [{resource: pods, name: holder, uid: uid-holder}], "
               "allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: n0, device: gpu-0}]}}");
  const Pod member = claiming("g0", 2);
  ExpectKept(member, holder, claiming("rival", 1));
}

TEST_F(LiveGangs, ThatCouldNeverFitHaveNoRoomKept) {
  SetGang("g", 3);
  Wait(kDefaultGangReserveAfter);
  Set(MakePod("a", 1));
  EXPECT_THAT(Writes(), ElementsAre(Binds("a")));
}

class GroupStatuses : public LiveGangs {
 protected:
  GroupStatuses() { runner.Add(std::make_unique<GroupStatusTask>(runner.context())); }

  std::vector<std::string> Next() {
    Statuses();
    Wait(1s);
    return Statuses();
  }
};

TEST_F(GroupStatuses, VolcanosPhaseFollowsItsPods) {
  Set(Group("g", "minMember: 1, minResources: {cpu: 3}"));
  EXPECT_THAT(Next(), ElementsAre(AllOf(HasSubstr("/podgroups/g {"), HasSubstr(R"("phase":"Pending")"))));
  Set(MakeNode("n2", 1));
  EXPECT_THAT(Next(), ElementsAre(HasSubstr(R"("phase":"Inqueue")")));
  Pod pod = BoundTo(Member("g0"), "n0");
  pod.status.phase = Phase::kRunning;
  Set(pod);
  EXPECT_THAT(Next(), ElementsAre(HasSubstr(R"("phase":"Running")")));
  pod.status.phase = Phase::kSucceeded;
  Set(pod);
  EXPECT_THAT(Next(), ElementsAre(HasSubstr(R"("phase":"Completed")")));
}

TEST_F(GroupStatuses, AnotherSchedulersGroupsAreLeftAloneAndSoAreThoseThatMayBeIts) {
  Set(Member("g0", "schedulerName: volcano"));
  for (const char* name : {"g", "empty"}) Set(Group(name, "minMember: 1"));
  EXPECT_THAT(Next(), IsEmpty());
}

TEST_F(GroupStatuses, TheConditionIsThatOfTheVersionThatTheServerHas) {
  Set(BoundTo(MakePod("a", 1, "schedulingGroup: {podGroupName: g}"), "n0"));
  Set(Group("g", "schedulingPolicy: {gang: {minCount: 1}}", test::kKubernetesApi));
  for (const char* version : {"v1beta1", "v1alpha3"}) {
    Wait(1s);
    EXPECT_THAT(writer.Answer(RequestPriority::kStatus, {Response::kNotFound}),
                AllOf(HasSubstr(version), HasSubstr(R"("type":"PodGroupInitiallyScheduled","status":"True")")));
  }
  EXPECT_THAT(Next(), ElementsAre(AllOf(HasSubstr("v1alpha2/namespaces/ns/podgroups/g/status"),
                                        HasSubstr(R"("type":"PodGroupScheduled")"))));
}

}  // namespace
}  // namespace stowage
