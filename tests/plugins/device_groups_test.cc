#include "explain/explanation.h"
#include "plugins/devices/groups/device_info.h"
#include "schedule/batch.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string DeviceInfo(std::string_view json) { return Annotation(kDeviceInfoAnnotation, json); }

// `boards` has a digit for each GPU: the gpugrp0 that it is in. `more` is further members of the annotation.
MakeNode GroupedNode(std::string_view name, std::string_view boards, std::string_view more = "") {
  std::string resources;
  for (size_t gpu = 0; gpu < boards.size(); ++gpu) {
    resources += fmt::format(R"({0}"resource/group/gpugrp0/{1}/gpu/{2}/cards": 1, )"
                             R"("resource/group/gpugrp0/{1}/gpu/{2}/memory": 16)",
                             gpu == 0 ? "" : ", ", boards[gpu], gpu);
  }
  return GpuNode(name, static_cast<int>(boards.size()))
      .Metadata(DeviceInfo(fmt::format(R"({{"allocatable": {{{}}}{}}})", resources, more)));
}

MakePod GroupPod(std::string_view name, std::string_view requests) {
  return MakePod(name).Metadata(
      DeviceInfo(fmt::format(R"({{"runningcontainer": {{"main": {{"requests": {{{}}}}}}}}})", requests)));
}

MakePod PairPod(std::string_view name) {
  return GroupPod(name, R"("resource/group/gpugrp0/0/gpu/0/cards": 1, "resource/group/gpugrp0/0/gpu/1/cards": 1)");
}

TEST(DeviceGroups, ACountFitsEveryNodeWithEnoughWhateverItsShape) {
  TestCluster cluster(GroupedNode("boards", "0011") + GroupedNode("mesh", "00000000") + GpuNode("plain", 4) +
                      WholePod("p", 4));
  EXPECT_EQ(cluster.Scores("p", "DeviceGroups"),
            (std::map<std::string, int>{{"boards", 100}, {"mesh", 50}, {"plain", 0}}));
}

TEST(DeviceGroups, FollowsANodeThatGainsAndLosesItsAnnotation) {
  TestCluster cluster(GpuNode("n", 2) + PairPod("pair"));
  EXPECT_EQ(cluster.Feasible("pair"), Names{});
  cluster.cluster().Apply(DecodeAll(std::string(GroupedNode("n", "00")))[0]);
  EXPECT_EQ(cluster.Feasible("pair"), Names{"n"});
  cluster.cluster().Apply(DecodeAll(std::string(GpuNode("n", 2)))[0]);
  EXPECT_EQ(cluster.Feasible("pair"), Names{});
}

TEST(DeviceGroups, WritesItsChoiceAndReadsItBackAfterARestart) {
  const std::string node = GroupedNode("n", "001");
  TestCluster first(node + WholePod("p", 1));
  first.Schedule();
  const std::string record = AnnotationOn(first, "p", kDeviceInfoAnnotation);
  EXPECT_EQ(record, R"({"nodename":"n","runningcontainer":{"main":{)"
                    R"("devrequests":{"resource/group/gpugrp0/0/gpu/0/cards":1},"allocatefrom":{)"
                    R"("resource/group/gpugrp0/0/gpu/0/cards":"resource/group/gpugrp0/1/gpu/2/cards"}}}})");
  EXPECT_EQ(GrantedCards(first, "p"), Gpus{2});

  TestCluster second(node + WholePod("p", 1).On("n").Metadata(DeviceInfo(record)) + PairPod("pair") +
                     GroupPod("late", R"("resource/group/gpu/0/cards": 1)") + GroupedNode("other", "0"));
  EXPECT_EQ(second.NamesOf(Explain(second.scheduler(), second.PodNamed("p")).diagnosis.feasible),
            (Names{"n", "other"}));
  EXPECT_EQ(second.Schedule(), (std::map<std::string, std::string>{{"pair", "n"}, {"late", "other"}}));
}

TEST(DeviceGroups, MemoryWithoutCardsSharesAGpu) {
  const std::string_view six = R"("resource/group/gpu/0/memory": 6)";
  TestCluster cluster(GroupedNode("n", "0") + GroupPod("a", six) + GroupPod("b", six) + GroupPod("c", six));
  EXPECT_EQ(cluster.Schedule().size(), 2);
  EXPECT_THAT(NearestShortfalls(cluster, "c"), ElementsAre("2 gpugrp0/gpu/memory short (asks 6, 4 free)"));
}

TEST(DeviceGroups, TellsNeverFromNotNow) {
  TestCluster cluster(GroupedNode("apart", "01") + GpuNode("plain", 2) + GroupedNode("busy", "00") +
                      WholePod("holder", 1).On("busy") + PairPod("p").Priority(1) +
                      GroupedNode("used", "00", R"(, "used": {"resource/group/gpugrp0/0/gpu/0/cards": 1})"));
  EXPECT_EQ(cluster.Message("p"),
            "0/4 nodes are available: 1 node(s) didn't have free devices in the requested groups, "
            "3 node(s) didn't have the requested device groups.");
  EXPECT_EQ(cluster.NamesOf(SchedulePending(cluster.scheduler()).placements.at(0).preempted), Names{"holder"});
}

TEST(DeviceGroups, SaysWhatANodeLacks) {
  const struct {
    std::string pod, shortfall;
  } cases[] = {
      {PairPod("p"), "has enough devices free, but not together in the groups that the pod asks for"},
      {GroupPod("p", R"("resource/group/gpu/0/memory": 20)"),
       "32 gpugrp0/gpu/memory is free here, but no one device has 20"},
      {GroupPod("p", R"("resource/group/nic/0/ports": 1)"), "has no nic/ports"},
      {GroupPod("p", R"("nvidia.com/gpu": 3)"), "has only 2 GPUs in its device groups"},
  };
  for (const auto& c : cases) {
    TestCluster cluster(GroupedNode("n", "01") + c.pod);
    EXPECT_THAT(NearestShortfalls(cluster, "p"), ElementsAre(c.shortfall));
  }
}

TEST(DeviceGroups, ASidecarKeepsItsCardsAndAnInitContainerDoesNot) {
  for (const auto& [policy, nodes] : {std::pair("", Names{"n"}), {"restartPolicy: Always", Names{}}}) {
    TestCluster cluster(GroupedNode("n", "0") +
                        MakePod("p")
                            .Spec(fmt::format("initContainers: [{{name: first, {}}}]", policy))
                            .Metadata(DeviceInfo(R"({"initcontainer": {"first": {"requests": {"nvidia.com/gpu": 1}}},
                                "runningcontainer": {"main": {"requests": {"nvidia.com/gpu": 1}}}})")));
    EXPECT_EQ(cluster.Feasible("p"), nodes) << policy;
  }
}

TEST(DeviceGroups, AMalformedAnnotationSetsAsideOnlyItsOwner) {
  TestCluster cluster(GpuNode("broken", 2).Metadata(DeviceInfo("{")) + GroupedNode("good", "00") + WholePod("gpu", 1) +
                      GroupedNode("odd", "0", R"(, "scorer": {"resource/group/gpugrp0/0/gpu/0/cards": 7})") +
                      MakePod("cpu") + MakePod("bad").Metadata(DeviceInfo(R"({"requests": []})")));
  EXPECT_EQ(cluster.Feasible("gpu"), Names{"good"});
  EXPECT_EQ(cluster.Feasible("cpu"), (Names{"broken", "good", "odd"}));
  const BatchResult result = SchedulePending(cluster.scheduler());
  EXPECT_EQ(result.placements.size(), 2);
  EXPECT_EQ(cluster.NameOf(result.skipped.at(0).pod), "bad");
  EXPECT_THAT(cluster.engine().TakeWarnings(),
              ElementsAre(HasSubstr("Node broken: "), HasSubstr("Node odd: "), HasSubstr("Pod default/bad: ")));
}

TEST(DeviceGroups, SaysSoWhenTheSearchPassesItsBound) {
  // No two of these amounts share a GPU, there is one too many, and no two GPUs are alike.
  std::string offered = R"("resource/group/gpu/x/memory": 1)";
  std::string asked = R"("resource/group/gpu/x/memory": 600)";
  for (int gpu = 0; gpu < 9; ++gpu) {
    offered += fmt::format(R"(, "resource/group/gpu/{}/memory": {})", gpu, 1000 + gpu);
    asked += fmt::format(R"(, "resource/group/gpu/{}/memory": {})", gpu, 601 + gpu);
  }
  TestCluster cluster(MakeNode("n").Metadata(DeviceInfo(R"({"allocatable": {)" + offered + "}}")) +
                      GroupPod("p", asked));
  EXPECT_THAT(cluster.Message("p"), HasSubstr("took too long a search"));
  EXPECT_THAT(
      cluster.engine().TakeWarnings(),
      ElementsAre(HasSubstr("Pod default/p: the search for its device groups passed its bound of 20000 steps")));
}

}  // namespace
}  // namespace stowage::test
