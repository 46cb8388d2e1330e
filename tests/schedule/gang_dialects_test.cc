#include "schedule/batch.h"
#include "support/gangs.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// `marks` is a member of the pods' metadata, or of their spec if it begins with "spec ".
std::string ThreeMarkedPods(std::string_view marks) {
  std::string pods;
  for (const char* name : {"a", "b", "c"}) {
    MakePod pod(name, "cpu: 1");
    if (marks.starts_with("spec ")) {
      pod.Spec(marks.substr(5));
    } else {
      marks.starts_with("annotations") ? pod.Metadata(marks) : pod.Labels(marks);
    }
    pods = pods + pod;
  }
  return pods;
}

constexpr std::string_view kInVolcano = "annotations: {scheduling.k8s.io/group-name: g}";
constexpr std::string_view kInKubernetes = "spec schedulingGroup: {podGroupName: g}";
constexpr std::string_view kKaiApi = "scheduling.run.ai/v2alpha2";

std::string InKoordinator(std::string_view minimum, std::string_view more = "") {
  return fmt::format("annotations: {{{0}name: g, {0}min-available: '{1}', {2}}}", "gang.scheduling.koordinator.sh/",
                     minimum, more);
}

TEST(GangDialects, EachPlacesAllOrNone) {
  const struct {
    std::string group, marks;
  } cases[] = {
      {MakeGang("g", 3), std::string(kInKubernetes)},
      {MakeGroup("scheduling.k8s.io/v1alpha2", "g", "schedulingPolicy: {gang: {minCount: 3}}, disruptionMode: Pod"),
       std::string(kInKubernetes)},
      {MakeGroup("scheduling.k8s.io/v1alpha1", "w", "podGroups: [{name: g, policy: {gang: {minCount: 3}}}]",
                 "Workload"),
       "spec workloadRef: {name: w, podGroup: g}"},
      {MakeGroup(kCoschedulingApi, "g", "minMember: 3"), "scheduling.x-k8s.io/pod-group: g"},
      {MakeGroup(kVolcanoApi, "g", "minMember: 3, queue: default"), std::string(kInVolcano)},
      {MakeGroup(kKaiApi, "g", "minMember: 3"), "annotations: {pod-group-name: g}"},
      {MakeGroup("scheduling.sigs.k8s.io/v1alpha1", "g", "minMember: 3"), "pod-group.scheduling.sigs.k8s.io: g"},
      {"", InKoordinator("3")},
  };
  for (const auto& [group, marks] : cases) {
    SCOPED_TRACE(group + marks);
    EXPECT_THAT(TestCluster(MakeNodes("n", 2) + group + ThreeMarkedPods(marks)).Schedule(), IsEmpty());
    TestCluster enough(MakeNodes("n", 3) + group + ThreeMarkedPods(marks));
    EXPECT_THAT(enough.Schedule(), SizeIs(3));
    EXPECT_THAT(enough.engine().TakeWarnings(), IsEmpty());
  }
}

TEST(GangDialects, AGroupThatCannotBeUsedIsNamedOnItsPodsAndHoldsUpNoOther) {
  const struct {
    std::string group, marks, reason;
  } cases[] = {
      {"", std::string(kInVolcano), "there is no Volcano PodGroup default/g"},
      {MakeGroup(kCoschedulingApi, "g", "minMember: 1"), std::string(kInVolcano), "there is no Volcano PodGroup"},
      {MakeGroup(kVolcanoApi, "g", "minMember: three"), std::string(kInVolcano), "spec.minMember"},
      {MakeGroup(kVolcanoApi, "g", "minMember: -1"), std::string(kInVolcano), "spec.minMember"},
      {MakeGroup(kVolcanoApi, "g", "minResources: {cpu: lots}"), std::string(kInVolcano), "spec.minResources"},
      {MakeGroup(kVolcanoApi, "g", "networkTopology: {mode: hard}"), std::string(kInVolcano), "spec.networkTopology"},
      {MakeGroup(kKubernetesApi, "g", "schedulingPolicy: {}"), std::string(kInKubernetes), "one of gang and basic"},
      {MakeGang("g", 1, "parentCompositePodGroupName: p"), std::string(kInKubernetes), "no CompositePodGroup"},
      {MakeGang("g", 4), std::string(kInKubernetes), "only 3 of 4 members"},
      {"", InKoordinator("3.5"), "write a whole number"},
      {"", InKoordinator("3", "gang.scheduling.koordinator.sh/groups: 'a,b'"), "is not a JSON list"},
  };
  for (const auto& [group, marks, reason] : cases) {
    SCOPED_TRACE(group + marks);
    TestCluster test(MakeNodes("n", 4) + group + ThreeMarkedPods(marks) + MakePod("lone", "cpu: 1"));
    const BatchResult result = SchedulePending(test.scheduler());
    EXPECT_THAT(result.placements, SizeIs(1));
    EXPECT_THAT(result.skipped,
                testing::AllOf(SizeIs(3), testing::Each(testing::Field(&PodMessage::text, HasSubstr(reason)))));
  }
}

TEST(GangDialects, AFieldThatIsNotHonouredIsNamedInAWarning) {
  const struct {
    std::string group, marks, warning;
  } cases[] = {
      {MakeGroup(kVolcanoApi, "g", "minMember: 3, queue: research"), std::string(kInVolcano), "spec.queue (research)"},
      {MakeGroup(kVolcanoApi, "g", "minMember: 3, minTaskMember: {ps: 4}"), std::string(kInVolcano), "minTaskMember"},
      {MakeGroup(kVolcanoApi, "g", "minMember: 3, networkTopology: {mode: soft}"), std::string(kInVolcano),
       "networkTopology"},
      {MakeGang("g", 3, "priorityClassName: gone"), std::string(kInKubernetes), "no such PriorityClass"},
      {MakeGroup(kKaiApi, "g", "minMember: 3, queue: team"), "annotations: {pod-group-name: g}", "spec.queue (team)"},
      {"", InKoordinator("3", "gang.scheduling.koordinator.sh/mode: NonStrict"), "NonStrict"},
      {"", InKoordinator("3", "gang.scheduling.koordinator.sh/waiting-time: 30s"), "waiting-time"},
      {"", InKoordinator("3", "gang.scheduling.koordinator.sh/total-number: '5'"), "total-number"},
      {MakeGroup(kCoschedulingApi, "g", "minMember: 3, scheduleTimeoutSeconds: 10"), "scheduling.x-k8s.io/pod-group: g",
       "scheduleTimeoutSeconds"},
      {MakeGroup("scheduling.sigs.k8s.io/v1alpha1", "g", "minMember: 3, scheduleTimeoutSeconds: 10"),
       "pod-group.scheduling.sigs.k8s.io: g", "scheduleTimeoutSeconds"},
  };
  for (const auto& [group, marks, warning] : cases) {
    SCOPED_TRACE(group + marks);
    TestCluster test(MakeNodes("n", 3) + group + ThreeMarkedPods(marks));
    EXPECT_THAT(test.Schedule(), SizeIs(3));
    EXPECT_THAT(test.engine().TakeWarnings(), Contains(HasSubstr(warning)));
  }
}

TEST(GangDialects, AnotherSchedulersConfigLoads) {
  for (const char* profile : {
           "plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, queueSort: {enabled: [{name: Coscheduling}], "
           "disabled: [{name: '*'}]}}, pluginConfig: [{name: Coscheduling, args: {permitWaitingTimeSeconds: 10}}]",
           "plugins: {multiPoint: {enabled: [{name: Coscheduling}, {name: CapacityScheduling}]}}",
           "plugins: {permit: {enabled: [{name: Coscheduling}]}, postBind: {enabled: [{name: Coscheduling}]}}",
           "plugins: {multiPoint: {enabled: [{name: GangScheduling}]}}",
       }) {
    SCOPED_TRACE(profile);
    TestCluster test(MakeNodes("n", 2) + MakeGang("g", 3) + ThreeMarkedPods(kInKubernetes) + MakePod("lone"),
                     fmt::format("profiles: [{{{}}}]", profile));
    EXPECT_THAT(test.Schedule(), testing::ElementsAre(testing::Key("lone")));
  }
}

}  // namespace
}  // namespace stowage::test
