#include "plugins/cpus/cpu_pinning.h"

#include "base/text.h"
#include "plugins/cpus/pin_record.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MakePod PinnedPod(std::string_view name, std::string_view cpu) {
  return MakePod(name, fmt::format("cpu: {}", cpu)).Metadata("annotations: {stowage/pin-cpus: 'true'}");
}

MakePod GuaranteedPod(std::string_view name, std::string_view cpu) {
  return MakePod(name).Limits(fmt::format("cpu: {}, memory: 1Gi", cpu));
}

// Two NUMA nodes of 8 CPUs, with 4 free on each.
std::string HalfFreeNumaNode(std::string_view name, std::string_view policy) {
  constexpr std::string_view kCpus = "type: Node, resources: [{name: cpu, capacity: 8, allocatable: 8, available: 4}]";
  return MakeNode(name, "cpu: 16, memory: 64Gi") +
         MakeObject("NodeResourceTopology", name,
                    fmt::format("{0}, zones: [{{name: node-0, {1}}}, {{name: node-1, {1}}}]", policy, kCpus));
}

std::string GrantedTo(TestCluster& test, std::string_view pod, std::string_view key = kResourceStatusAnnotation) {
  const std::string* value = test.cluster().AnnotationOf(test.PodNamed(pod), key);
  return value ? *value : "nothing";
}

TEST(CpuPinning, PinsOnlyThePodsThatAsk) {
  TestCluster test(MakeNode("n", "cpu: 16") + PinnedPod("ours", "1.3") +
                   MakePod("lsr", "cpu: 2").Labels("koordinator.sh/qosClass: LSR") +
                   MakePod("ls", "cpu: 2").Labels("koordinator.sh/qosClass: LS") + MakePod("plain", "cpu: 2") +
                   MakePod("idle").Labels("koordinator.sh/qosClass: LSE") +
                   MakePod("out", "cpu: 1")
                       .Labels("koordinator.sh/qosClass: LSE")
                       .Metadata("annotations: {stowage/pin-cpus: 'false'}"));
  EXPECT_EQ(test.Schedule().size(), 6);
  EXPECT_EQ(GrantedTo(test, "ours"), R"({"cpuset":"0-1"})");
  EXPECT_EQ(GrantedTo(test, "ours", kCpusAnnotation), R"({"shareBase":100,"cores":{"0":100,"1":30}})");
  EXPECT_EQ(GrantedTo(test, "lsr"), R"({"cpuset":"2-3"})");
  for (const char* pod : {"ls", "plain", "idle", "out"}) EXPECT_EQ(GrantedTo(test, pod), "nothing") << pod;
}

TEST(CpuPinning, RebuildsItsStateFromThePodsAnnotations) {
  const auto holder = [](std::string_view name, std::string_view key, std::string_view json) {
    return MakePod(name).On("n").Metadata(fmt::format("annotations: {{{}: '{}'}}", key, json));
  };
  TestCluster test(MakeNode("n") + holder("koord", kResourceStatusAnnotation, R"({"cpuset": "0"})") +
                   holder("ours", kCpusAnnotation, R"({"shareBase": 1000, "cores": {"1": 1000, "3": 695}})") +
                   PinnedPod("new", "1.3") + PinnedPod("late", "10m"));
  test.Schedule();
  EXPECT_EQ(GrantedTo(test, "new", kCpusAnnotation), R"({"shareBase":100,"cores":{"2":100,"3":30}})");
  EXPECT_EQ(test.Message("late"), "0/1 nodes are available: 1 node(s) didn't have enough free cores to pin.");
}

TEST(CpuPinning, PreemptionFreesCores) {
  TestCluster test(MakeNode("n").Metadata(R"(annotations: {stowage/cpu-pieces: '{"7": 100}'})") +
                   MakePod("low").On("n").Metadata(
                       R"(annotations: {scheduling.koordinator.sh/resource-status: '{"cpuset": "7"}'})") +
                   PinnedPod("high", "1").Priority(10));
  EXPECT_THAT(test.Feasible("high"), IsEmpty());
  test.Schedule();
  EXPECT_EQ(GrantedTo(test, "high"), R"({"cpuset":"7"})");
}

TEST(CpuPinning, FollowsKoordinatorsTopology) {
  Names threads;
  for (int id = 0; id < 8; ++id) {
    threads.push_back(fmt::format(R"({{"id": {0}, "core": {1}, "socket": {2}, "node": {2}}})", id, id % 2, id % 4 / 2));
  }
  const std::string annotations = fmt::format(
      R"(annotations: {{node.koordinator.sh/cpu-topology: '{{"detail": [{}]}}',
         kubelet.koordinator.sh/cpu-manager-policy: '{{"reservedCPUs": "0"}}',
         node.koordinator.sh/pod-cpu-allocs: '[{{"cpuset": "2"}}]'}})",
      Join(threads, ","));
  TestCluster test(MakeNode("n", "cpu: 8") + MakeObject("NodeResourceTopology", "n", "zones: []", annotations) +
                   PinnedPod("a", "2") + PinnedPod("b", "2"));
  test.Schedule();
  EXPECT_EQ(GrantedTo(test, "a"), R"({"cpuset":"1,5","numaNodeResources":[{"node":0,"resources":{"cpu":"2"}}]})");
  EXPECT_EQ(GrantedTo(test, "b"), R"({"cpuset":"3,7","numaNodeResources":[{"node":1,"resources":{"cpu":"2"}}]})");
}

TEST(CpuPinning, LeavesAloneTheCpusThatKoordinatorReserves) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"(node.koordinator.sh/reservation: '{"reservedCPUs": "0-1"}')", "2-3"},
      {R"(node.koordinator.sh/system-qos-resource: '{"cpuset": "0"}')", "1-2"},
      {R"(node.koordinator.sh/system-qos-resource: '{"cpuset": "0", "cpusetExclusive": false}')", "0-1"},
  };
  for (const auto& [annotation, cpus] : cases) {
    const std::string metadata = fmt::format("annotations: {{{}}}", annotation);
    for (const std::string& node : {MakeNode("n").Metadata(metadata) + std::string(),
                                    MakeNode("n") + MakeObject("NodeResourceTopology", "n", "zones: []", metadata)}) {
      TestCluster test(node + PinnedPod("a", "2"));
      test.Schedule();
      EXPECT_THAT(GrantedTo(test, "a"), HasSubstr(fmt::format(R"("cpuset":"{}")", cpus))) << node;
    }
  }
}

TEST(CpuPinning, TakesItsArgsFromTheProfile) {
  TestCluster test(MakeNode("n") + PinnedPod("a", "605m") + PinnedPod("b", "605m"),
                   WithArgs("CpuPinning", "shareBase: 1000, maxShare: 1"));
  EXPECT_EQ(test.Schedule().size(), 1);
  EXPECT_THAT(test.Message("b"), HasSubstr("too many shared cores"));
}

TEST(CpuPinning, SaysWhatIsWrongWithARequest) {
  TestCluster test(MakeNode("n") + PinnedPod("fine", "1005m") + PinnedPod("none", "0") +
                   MakePod("typo", "cpu: 1").Metadata("annotations: {stowage/pin-cpus: ture}"));
  EXPECT_THAT(test.Message("fine"), HasSubstr("cpu 1005m is finer than one piece"));
  EXPECT_THAT(test.Message("none"), HasSubstr("set resources.requests.cpu"));
  EXPECT_THAT(test.Message("typo"), HasSubstr(R"(is "ture"; write "true" or "false")"));
}

TEST(CpuPinning, PinsNothingOnANodeThatItCannotRead) {
  for (const char* pieces : {"{", "[1]", R"({"x": 100})", R"({"0": -1})", R"({"0": 1, "00": 1})", R"({"0": 1e18})"}) {
    SCOPED_TRACE(pieces);
    TestCluster test(MakeNode("bad").Metadata(fmt::format("annotations: {{stowage/cpu-pieces: '{}'}}", pieces)) +
                     MakeNode("good") + PinnedPod("pinned", "1") + MakePod("plain", "cpu: 1"));
    EXPECT_EQ(test.Feasible("pinned"), Names{"good"});
    EXPECT_EQ(test.Feasible("plain"), (Names{"bad", "good"}));
    EXPECT_THAT(test.engine().TakeWarnings(), ElementsAre(HasSubstr("Node bad: annotation stowage/cpu-pieces")));
  }
}

// Otherwise the kubelet refuses the pod, and its ReplicaSet makes another, without end.
TEST(NumaAlignment, APodThatFitsNoOneNumaNodeStaysPendingOrGoesElsewhere) {
  for (const char* policy : {"topologyPolicies: [SingleNUMANodeContainerLevel]",
                             "attributes: [{name: topologyManagerPolicy, value: single-numa-node}]"}) {
    const std::string pods = GuaranteedPod("six", "6") + PinnedPod("pinned", "6") + GuaranteedPod("four", "4") +
                             MakePod("burstable", "cpu: 6") + GuaranteedPod("fraction", "5.5");
    TestCluster alone(HalfFreeNumaNode("strict", policy) + pods);
    TestCluster choice(HalfFreeNumaNode("strict", policy) + HalfFreeNumaNode("lax", "topologyPolicies: [None]") + pods);
    for (const char* pod : {"six", "pinned"}) {
      EXPECT_EQ(alone.Message(pod),
                "0/1 nodes are available: 1 node(s) had no single NUMA node with room for the pod.");
      EXPECT_EQ(choice.Feasible(pod), Names{"lax"});
    }
    for (const char* pod : {"four", "burstable", "fraction"}) EXPECT_EQ(alone.Feasible(pod), Names{"strict"}) << pod;
  }
}

TEST(NumaAlignment, CountsThePodsThatTheKubeletHasNotSeenYet) {
  TestCluster test(HalfFreeNumaNode("n", "topologyPolicies: [SingleNUMANodePodLevel]") + GuaranteedPod("a", "3") +
                   GuaranteedPod("b", "3") + GuaranteedPod("c", "2") + GuaranteedPod("d", "1"));
  EXPECT_EQ(test.Schedule(), (std::map<std::string, std::string>{{"a", "n"}, {"b", "n"}, {"d", "n"}}));
}

TEST(NumaAlignment, ContainersMaySplitUnlessTheScopeIsThePod) {
  TestCluster test(HalfFreeNumaNode("each", "topologyPolicies: [SingleNUMANodeContainerLevel]") +
                   HalfFreeNumaNode("whole", "topologyPolicies: [SingleNUMANodePodLevel]") +
                   GuaranteedPod("pair", "3")
                       .Spec("initContainers: [{name: side, restartPolicy: Always, "
                             "resources: {limits: {cpu: 3, memory: 1Gi}}}]"));
  EXPECT_EQ(test.Feasible("pair"), Names{"each"});
}

}  // namespace
}  // namespace stowage::test
