#include <algorithm>
#include <random>
#include <set>

#include "schedule/batch.h"
#include "support/gangs.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;
using testing::SizeIs;
using testing::StartsWith;

constexpr std::string_view kInOneRack = "schedulingConstraints: {topology: [{key: rack}]}";

std::string PendingMembers(std::string_view gang, int count, int priority = 0) {
  std::string pods;
  for (int i = 0; i < count; ++i) pods = pods + MakeMember(gang, i).Priority(priority);
  return pods;
}

// One member on each of the nodes n`first` and on.
std::string RunningMembers(std::string_view gang, int first, int count) {
  std::string pods;
  for (int i = first; i < first + count; ++i) pods = pods + MakeMember(gang, 100 + i).On(fmt::format("n{}", i));
  return pods;
}

Names VictimsOfSchedule(const std::string& manifests, std::string_view config = "") {
  TestCluster test(manifests, config);
  std::vector<PodId> victims;
  for (const Placement& each : SchedulePending(test.scheduler()).placements)
    victims.insert(victims.end(), each.preempted.begin(), each.preempted.end());
  return test.NamesOf(victims);
}

TEST(Gangs, ARefusalSaysHowManyFitAndWhy) {
  TestCluster test(MakeNodes("n", 2) + MakeGang("g", 3) + PendingMembers("g", 3));
  const BatchResult result = SchedulePending(test.scheduler());
  ASSERT_THAT(result.unschedulable, SizeIs(3));
  EXPECT_EQ(result.unschedulable[2].text,
            "gang default/g: only 2 of 3 members fit, so none is placed. For the next member, 0/2 nodes are available: "
            "2 Insufficient cpu.");
}

TEST(Gangs, MembersBeyondTheMinimumGoWhereTheyFit) {
  EXPECT_THAT(TestCluster(MakeNodes("n", 3) + MakeGang("g", 2) + PendingMembers("g", 5)).Schedule(), SizeIs(3));
}

TEST(Gangs, AStrandedGangGoesBeforeAnOlderPod) {
  TestCluster test(MakeNodes("n", 2) + MakePod("old", "cpu: 1").Metadata("creationTimestamp: 2020-01-01T00:00:00Z") +
                   MakeGang("g", 2) + RunningMembers("g", 0, 1) + PendingMembers("g", 1));
  EXPECT_THAT(test.Schedule(), ElementsAre(Pair("g-0", "n1")));
}

TEST(Gangs, EachRoleReachesItsOwnMinimum) {
  std::string manifests = MakeNodes("n", 3) + MakeGroup(kVolcanoApi, "g", "minMember: 3, minTaskMember: {ps: 1}");
  for (const std::string_view name : {"worker-0", "worker-1", "worker-2", "ps-0"}) {
    manifests = manifests +
                MakePod(name, "cpu: 1")
                    .Metadata(fmt::format("annotations: {{scheduling.k8s.io/group-name: g, volcano.sh/task-spec: {}}}",
                                          name.substr(0, name.find('-'))));
  }
  EXPECT_THAT(TestCluster(manifests).Schedule(), ElementsAre(Key("ps-0"), Key("worker-0"), Key("worker-1")));
}

TEST(Gangs, ACompositeStartsOnlyWithEnoughWholeGroups) {
  std::string groups = MakeGroup("scheduling.k8s.io/v1alpha3", "all", "schedulingPolicy: {gang: {minGroupCount: 2}}",
                                 "CompositePodGroup");
  for (const auto& [name, size] : {std::pair("a", 3), {"b", 2}, {"c", 2}})
    groups += MakeGang(name, size, "parentCompositePodGroupName: all") + PendingMembers(name, size);
  EXPECT_THAT(TestCluster(MakeNodes("n", 3) + groups).Schedule(), IsEmpty());
  EXPECT_THAT(TestCluster(MakeNodes("n", 4) + groups).Schedule(),
              ElementsAre(Key("b-0"), Key("b-1"), Key("c-0"), Key("c-1")));
}

TEST(Gangs, SharesOfGpusAreCountedByCard) {
  const auto schedule = [](int percent) {
    std::string manifests = MakeNode("n", "cpu: 8, nvidia.com/gpu: 2") + MakeGang("g", 3);
    for (int i = 0; i < 3; ++i)
      manifests = manifests + MakeMember("g", i).Limits(fmt::format("koordinator.sh/gpu: {}", percent));
    return TestCluster(manifests).Schedule();
  };
  EXPECT_THAT(schedule(50), SizeIs(3));
  EXPECT_THAT(schedule(60), IsEmpty());
}

TEST(Gangs, ARequiredTopologyTakesTheDomainThatItLeavesFullest) {
  const std::string racks = MakeNodes("a", 1, 1, "rack: a") + MakeNodes("b", 2, 1, "rack: b") +
                            MakeNodes("c", 3, 1, "rack: c") + MakeNodes("n", 4);
  const auto schedule = [&](int size) {
    return TestCluster(racks + MakeGang("g", size, kInOneRack) + PendingMembers("g", size)).Schedule();
  };
  EXPECT_THAT(schedule(2), ElementsAre(Pair("g-0", StartsWith("b")), Pair("g-1", StartsWith("b"))));
  EXPECT_THAT(schedule(4), IsEmpty());
}

TEST(Gangs, APreferredTopologyGivesWayOnlyIfNoDomainHoldsTheGang) {
  const auto racks_used = [](int size) {
    std::string manifests = MakeNodes("a", 2, 1, "rack: a") + MakeNodes("b", 3, 1, "rack: b") + MakeGang("g", size);
    for (int i = 0; i < size; ++i)
      manifests =
          manifests + MakeMember("g", i).Metadata("annotations: {kueue.x-k8s.io/podset-preferred-topology: rack}");
    std::set<char> racks;
    for (const auto& [pod, node] : TestCluster(manifests).Schedule()) racks.insert(node[0]);
    return racks;
  };
  EXPECT_THAT(racks_used(3), ElementsAre('b'));
  EXPECT_THAT(racks_used(4), ElementsAre('a', 'b'));
}

bool SomeAssignmentFits(std::span<const int> sizes, std::vector<int>& rooms) {
  return sizes.empty() || std::ranges::any_of(rooms, [&](int& room) {
           room -= sizes[0];
           const bool fits = room >= 0 && SomeAssignmentFits(sizes.subspan(1), rooms);
           room += sizes[0];
           return fits;
         });
}

TEST(Gangs, UnlikeMembersAreRefusedOnlyIfNoAssignmentExists) {
  std::mt19937 random(1);
  std::set<bool> outcomes;
  for (int round = 0; round < 60; ++round) {
    std::vector<int> sizes(7);
    std::string manifests = MakeGang("g", 7);
    int total = 0;
    for (int i = 0; i < 7; ++i) {
      total += sizes[i] = 2 + static_cast<int>(random() % 6);
      manifests = manifests + MakeMember("g", i, sizes[i]);
    }
    std::vector<int> rooms(4);  // Together they have just enough.
    while (total-- > 0) ++rooms[random() % rooms.size()];
    for (size_t i = 0; i < rooms.size(); ++i) manifests += MakeNodes(fmt::format("n{}-", i), 1, rooms[i]);
    const bool fits = SomeAssignmentFits(sizes, rooms);
    outcomes.insert(fits);
    EXPECT_THAT(TestCluster(manifests).Schedule(), SizeIs(fits ? 7 : 0)) << manifests;
  }
  EXPECT_THAT(outcomes, SizeIs(2));
}

TEST(Gangs, PreemptOnlyIfAllOfTheMinimumThenFits) {
  const std::string full = MakeNodes("n", 2) + MakePod("low-0", "cpu: 1").On("n0") +
                           MakePod("low-1", "cpu: 1").On("n1") + MakeGang("g", 3) + PendingMembers("g", 3, 10);
  EXPECT_THAT(VictimsOfSchedule(full), IsEmpty());
  EXPECT_THAT(VictimsOfSchedule(full + MakeNodes("free", 2)), SizeIs(1));
}

TEST(Gangs, AVictimGangIsLeftAsItsModeAllows) {
  const struct {
    std::string_view name;
    std::string group;
    size_t victims;
  } cases[] = {
      {"it has a member to spare", MakeGroup(kCoschedulingApi, "g", "minMember: 2"), 1},
      {"it has none", MakeGroup(kCoschedulingApi, "g", "minMember: 3"), 3},
      {"mode single", MakeGang("g", 3), 1},
      {"mode all", MakeGang("g", 1, "disruptionMode: {all: {}}"), 3},
      {"the group outranks the preemptor", MakeGang("g", 1, "priority: 20"), 0},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    std::string manifests = MakeNodes("n", 3) + c.group + MakePod("high", "cpu: 1").Priority(10);
    for (int i = 0; i < 3; ++i) {
      MakePod pod = c.group.find(kCoschedulingApi) == std::string::npos
                        ? MakeMember("g", i)
                        : MakePod(fmt::format("g-{}", i), "cpu: 1").Labels("scheduling.x-k8s.io/pod-group: g");
      manifests = manifests + pod.On(fmt::format("n{}", i));
    }
    EXPECT_THAT(VictimsOfSchedule(manifests), SizeIs(c.victims));
  }
}

TEST(Gangs, OneVictimGangGoesRatherThanHalfOfEach) {
  const Names victims =
      VictimsOfSchedule(MakeNodes("n", 4) + MakeGang("a", 2) + RunningMembers("a", 0, 2) + MakeGang("b", 2) +
                        RunningMembers("b", 2, 2) + MakeGang("g", 2) + PendingMembers("g", 2, 10));
  ASSERT_THAT(victims, SizeIs(2));
  EXPECT_EQ(victims[0][0], victims[1][0]);
}

// Two nodes with two devices each. A pod with `kClaimsGpu` takes one device.
constexpr std::string_view kClaimsGpu = "resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]";
std::string NodesWithDevices(int cpus) {
  return MakeNodes("n", 2, cpus) + MakeGpuSlice("n0", 2) + MakeGpuSlice("n1", 2) +
         MakeGroup(kResourceApi, "gpu", fmt::format("spec: {{{}}}", GpuClaimSpec(1)), "ResourceClaimTemplate");
}

std::string GangWithClaims(int size) {
  std::string gang = MakeGang("g", size);
  for (int i = 0; i < size; ++i) gang = gang + MakeMember("g", i).Priority(10).Spec(kClaimsGpu);
  return gang;
}

TEST(Gangs, EachMembersClaimGetsADeviceOfItsOwnOrNoneIsPlaced) {
  EXPECT_THAT(TestCluster(NodesWithDevices(8) + GangWithClaims(4)).Schedule(), SizeIs(4));
  EXPECT_THAT(TestCluster(NodesWithDevices(8) + GangWithClaims(5) + MakePod("lone").Spec(kClaimsGpu)).Schedule(),
              ElementsAre(Key("lone")));
}

TEST(Gangs, PreemptForDevicesOnlyWhereTheProfileSaysSo) {
  const std::string holder =
      MakeObject(
          "ResourceClaim", "held",
          fmt::format("apiVersion: {}, spec: {{{}}}, status: {{reservedFor: [{{resource: pods, name: low, uid: low}}], "
                      "allocation: {{devices: {{results: [{{request: gpu, driver: gpu.example.com, pool: n0, device: "
                      "gpu-0}}]}}}}}}",
                      kResourceApi, GpuClaimSpec(1))) +
      MakePod("low").On("n0").Metadata("uid: low").Spec("resourceClaims: [{name: gpu, resourceClaimName: held}]");
  const std::string short_of_devices = NodesWithDevices(8) + holder + GangWithClaims(4);
  EXPECT_THAT(VictimsOfSchedule(short_of_devices), IsEmpty());
  EXPECT_THAT(VictimsOfSchedule(short_of_devices, WithArgs("DynamicResources", "preemptForDevices: true")),
              ElementsAre("low"));
  const std::string short_of_cpu = NodesWithDevices(2) + MakePod("low", "cpu: 1").On("n0") + GangWithClaims(4);
  EXPECT_THAT(VictimsOfSchedule(short_of_cpu), ElementsAre("low"));
}

constexpr std::string_view kWithQuotas = "profiles: [{plugins: {multiPoint: {enabled: [{name: CapacityScheduling}]}}}]";

std::string MakeElasticQuota(std::string_view ns, int min, int max) {
  return MakeGroup(kCoschedulingApi, ObjectKey(ns, "quota"),
                   fmt::format("min: {{cpu: {}}}, max: {{cpu: {}}}", min, max), "ElasticQuota");
}

TEST(CapacityScheduling, AGangStaysWithinItsMaxAndTheSumOfMin) {
  const struct {
    int max, idle;
    size_t placed;
  } cases[] = {{3, 2, 3}, {2, 2, 0}, {3, 1, 0}};
  for (const auto& c : cases) {
    const std::string manifests = MakeNodes("n", 5) + MakeElasticQuota("a", 1, c.max) +
                                  MakeElasticQuota("b", c.idle, 9) + MakeGang("a/g", 3) + PendingMembers("a/g", 3);
    EXPECT_THAT(TestCluster(manifests, kWithQuotas).Schedule(), SizeIs(c.placed)) << c.max << " " << c.idle;
    EXPECT_THAT(TestCluster(manifests).Schedule(), SizeIs(3));
  }
}

TEST(CapacityScheduling, ANamespaceTakesBackWhatItLentAndNoMore) {
  std::string manifests = MakeNodes("n", 3) + MakeElasticQuota("a", 1, 9) + MakeElasticQuota("b", 2, 9);
  for (int i = 0; i < 3; ++i) {
    manifests = manifests + MakePod(fmt::format("a/high-{}", i), "cpu: 1").Priority(10).On(fmt::format("n{}", i)) +
                MakePod(fmt::format("b/low-{}", i), "cpu: 1");
  }
  EXPECT_THAT(VictimsOfSchedule(manifests, kWithQuotas), ElementsAre(HasSubstr("a/high"), HasSubstr("a/high")));
}

}  // namespace
}  // namespace stowage::test
