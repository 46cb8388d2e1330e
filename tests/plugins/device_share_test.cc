#include <random>

#include "base/text.h"
#include "cluster/trial.h"
#include "plugins/devices/gpus/gpu_annotation.h"
#include "schedule/batch.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string DeviceObject(std::string_view node, std::string_view devices) {
  return MakeObject("Device", node,
                    fmt::format("apiVersion: scheduling.koordinator.sh/v1alpha1, spec: {{devices: [{}]}}", devices));
}

// Two cards with 55% and 75% free.
std::string PartUsedNode() { return GpuNode("n", 2) + ShareOnCard("a", 45, "n", 0) + ShareOnCard("b", 25, "n", 1); }

TEST(DeviceShare, AShareTakesTheFullestCardWithRoom) {
  for (const auto& [percent, cards] : {std::pair(55, Gpus{0}), {56, Gpus{1}}, {75, Gpus{1}}, {76, Gpus{}}}) {
    TestCluster cluster(PartUsedNode() + SharePod("p", percent));
    cluster.Schedule();
    EXPECT_EQ(GrantedCards(cluster, "p"), cards) << percent;
  }
}

TEST(DeviceShare, SaysWhyFreeGpuIsOfNoUse) {
  const struct {
    std::string pod, reason, shortfall;
  } cases[] = {
      {SharePod("p", 80), "node(s) had no single GPU with enough free", "1.3 GPUs are free here, but no card has 80%"},
      {WholePod("p", 1), "node(s) had too few wholly free GPUs", "1.3 GPUs are free here, but no card is wholly free"},
      {SharePod("p", 200), "Insufficient koordinator.sh/gpu", "0.7 GPU short (asks 2, 1.3 of 2 free)"},
      {SharePod("p", 300), "Insufficient koordinator.sh/gpu", "has only 2 healthy GPUs (asks 3)"},
      {SharePod("p", 150), "node(s) can't give a GPU request above 100 that is not a multiple of 100",
       "asks for 1.5 GPUs, and must ask for part of one card or for 2 whole cards"},
  };
  for (const auto& c : cases) {
    TestCluster cluster(PartUsedNode() + c.pod);
    EXPECT_EQ(cluster.Message("p"), "0/1 nodes are available: 1 " + c.reason + ".");
    EXPECT_THAT(NearestShortfalls(cluster, "p"), ElementsAre(c.shortfall));
  }
}

TEST(DeviceShare, AllResourcesDrawOnOnePool) {
  TestCluster cluster(GpuNode("n", 4) + WholePod("plain", 1) + SharePod("two", 200) +
                      MakePod("apart", "koordinator.sh/gpu-core: 20, koordinator.sh/gpu-memory-ratio: 60") +
                      WholePod("late", 1) + SharePod("rest", 40));
  EXPECT_FALSE(cluster.Schedule().contains("late"));
  EXPECT_EQ(UseOfCards(cluster, "n"), (Gpus{100, 100, 100, 100}));
  EXPECT_EQ(GrantedCards(cluster, "two"), (Gpus{1, 2}));
}

TEST(DeviceShare, LeavesAPlainClusterToKubeSchedulersRules) {
  const std::string full = GpuNode("n", 1, 1) + WholePod("holder", 1).On("n");
  EXPECT_EQ(TestCluster(full + WholePod("p", 1, 2)).Message("p"),
            "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient nvidia.com/gpu.");
  TestCluster ignoring(full + WholePod("p", 1), WithArgs("NodeResourcesFit", "ignoredResources: [nvidia.com/gpu]"));
  EXPECT_EQ(ignoring.Feasible("p"), Names{"n"});

  TestCluster plain(GpuNode("n", 1) + WholePod("p", 1));
  EXPECT_EQ(plain.Schedule().size(), 1);
  EXPECT_EQ(AnnotationOn(plain, "p", kDeviceAllocatedAnnotation), "");
}

TEST(DeviceShare, WholeCardsAreHealthyAndCloselyLinked) {
  const std::string devices = DeviceObject("n", R"(
      {type: gpu, minor: 0, health: true, topology: {nodeID: 0, pcieID: a}},
      {type: gpu, minor: 1, health: false, topology: {nodeID: 0, pcieID: a}},
      {type: gpu, minor: 2, health: true, topology: {nodeID: 1, pcieID: b}},
      {type: gpu, minor: 3, health: true, topology: {nodeID: 1, pcieID: c}},
      {type: gpu, minor: 4, health: true, topology: {nodeID: 1, pcieID: b}})");
  for (const auto& [count, cards] : {std::pair(2, Gpus{2, 4}), {3, Gpus{2, 3, 4}}, {5, Gpus{}}}) {
    TestCluster cluster(GpuNode("n", 5) + devices + WholePod("p", count));
    cluster.Schedule();
    EXPECT_EQ(GrantedCards(cluster, "p"), cards) << count;
  }
}

TEST(DeviceShare, WritesWhatTheNodeAgentReads) {
  TestCluster cluster(
      GpuNode("n", 1) + SharePod("p", 50) +
      DeviceObject("n",
                   "{type: gpu, minor: 3, id: GPU-1, health: true, resources: {koordinator.sh/gpu-memory: 16Gi}}"));
  cluster.Schedule();
  EXPECT_EQ(AnnotationOn(cluster, "p", kDeviceAllocatedAnnotation),
            R"({"gpu":[{"minor":3,"id":"GPU-1","resources":{"koordinator.sh/gpu-core":"50",)"
            R"("koordinator.sh/gpu-memory-ratio":"50","koordinator.sh/gpu-memory":"8Gi"}}]})");
}

std::string TwoCardsOf24Gi() {
  constexpr std::string_view kCard = "type: gpu, health: true, resources: {koordinator.sh/gpu-memory: 24Gi}";
  return GpuNode("n", 2) + DeviceObject("n", fmt::format("{{minor: 0, {0}}}, {{minor: 1, {0}}}", kCard));
}

// `amounts` leaves out the domain, as in "gpu-core: 25, gpu-memory: 18Gi".
MakePod KoordPod(std::string_view name, std::string_view amounts) {
  return MakePod(name, "koordinator.sh/" + Join(Split(amounts, ", "), ", koordinator.sh/"));
}

TEST(DeviceShare, WritesTheAmountsThatKoordinatorWould) {
  constexpr int64_t kGi = int64_t{1} << 30;
  const std::pair<std::string_view, std::vector<GpuShare>> cases[] = {
      {"gpu.shared: 1, gpu-core: 50, gpu-memory-ratio: 50", {{0, {50, 50, 12 * kGi}}}},
      {"gpu-core: 25, gpu-memory: 18Gi", {{0, {25, 75, 18 * kGi}}}},
      {"gpu-memory: 7Gi", {{0, {0, 29, 7 * kGi}}}},
      {"gpu-memory-ratio: 25", {{0, {0, 25, 6 * kGi}}}},
      {"gpu-core: 10, gpu-memory-ratio: 50", {{0, {10, 50, 12 * kGi}}}},
      {"gpu-memory-ratio: 200", {{0, {0, 100, 24 * kGi}}, {1, {0, 100, 24 * kGi}}}},
      {"gpu.shared: 2, gpu-core: 150, gpu-memory-ratio: 150", {{0, {75, 75, 18 * kGi}}, {1, {75, 75, 18 * kGi}}}},
      {"gpu.shared: 2, gpu-memory: 12Gi", {{0, {0, 25, 6 * kGi}}, {1, {0, 25, 6 * kGi}}}},
  };
  for (const auto& [amounts, shares] : cases) {
    TestCluster cluster(TwoCardsOf24Gi() + KoordPod("p", amounts));
    cluster.Schedule();
    EXPECT_EQ(Unwrap(ReadGpuShares(AnnotationOn(cluster, "p", kDeviceAllocatedAnnotation))), shares) << amounts;
  }
}

TEST(DeviceShare, FitsCoresAndMemoryEachByItself) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"gpu-core: 80, gpu-memory: 6Gi", ""},
      {"gpu: 25", ""},
      {"gpu: 26", "0.5 GPUs are free here, but no card has 26%"},
      {"gpu-core: 81, gpu-memory-ratio: 1", "no card has 81% of its cores and 1% of its memory free"},
      {"gpu-memory: 6145Mi", "no card has 6145Mi of memory free"},
      {"gpu.shared: 3, gpu-memory: 3Gi", "only 2 of the 3 cards that it asks for can spare 1Gi of memory"},
      {"gpu.shared: 2, gpu-memory-ratio: 25", "asks for amounts that do not divide evenly among its cards"},
      {"gpu.shared: 1, gpu: 200", "asks for over 100 of one card, with too low a gpu.shared"},
      {"gpu.shared: 1", "asks for gpu.shared with no gpu-core, gpu-memory or gpu-memory-ratio"},
  };
  for (const auto& [amounts, shortfall] : cases) {
    TestCluster cluster(TwoCardsOf24Gi() + KoordPod("holder", "gpu.shared: 2, gpu-core: 40, gpu-memory: 36Gi").On("n") +
                        KoordPod("p", amounts));
    EXPECT_EQ(cluster.Feasible("p").empty() ? NearestShortfalls(cluster, "p").at(0) : "", shortfall) << amounts;
  }
}

TEST(DeviceShare, FollowsTrialsAndChangesToTheDevice) {
  TestCluster cluster(PartUsedNode() + SharePod("p", 80));
  EXPECT_EQ(cluster.Feasible("p"), Names{});
  {
    Trial trial(cluster.cluster());
    trial.Unplace(cluster.PodNamed("a"));
    EXPECT_EQ(cluster.Feasible("p"), Names{"n"});
  }
  EXPECT_EQ(cluster.Feasible("p"), Names{});
  cluster.cluster().Apply(DecodeAll(
      DeviceObject("n", "{type: gpu, minor: 0}, {type: gpu, minor: 1}, {type: gpu, minor: 2, health: true}"))[0]);
  EXPECT_EQ(cluster.Feasible("p"), Names{"n"});
}

TEST(DeviceShare, PreemptionClearsOneCard) {
  TestCluster cluster(GpuNode("n", 2) + ShareOnCard("kept", 50, "n", 0).Priority(9) +
                      ShareOnCard("spared", 40, "n", 0) + ShareOnCard("small", 20, "n", 1).Priority(1) +
                      ShareOnCard("large", 60, "n", 1).Priority(2) + SharePod("p", 70).Priority(5));
  const BatchResult result = SchedulePending(cluster.scheduler());
  EXPECT_EQ(cluster.NamesOf(result.placements.at(0).preempted), Names{"large"});
  EXPECT_EQ(UseOfCards(cluster, "n"), (Gpus{90, 90}));
}

TEST(DeviceShare, WarnsOnceOfARecordThatItCannotUseAndCountsTheRequest) {
  TestCluster cluster(GpuNode("n", 2) + ShareOnCard("astray", 70, "n", 9) + SharePod("p", 40) + SharePod("q", 30) +
                      SharePod("broken", 70).On("n").Metadata(Annotation(kDeviceAllocatedAnnotation, "{")));
  EXPECT_EQ(cluster.Schedule(), (std::map<std::string, std::string>{{"q", "n"}}));
  EXPECT_THAT(cluster.engine().TakeWarnings(),
              testing::UnorderedElementsAre(HasSubstr("Pod default/astray: "), HasSubstr("Pod default/broken: ")));
}

TEST(DeviceShare, SetsAsideANodeWhoseCardsCannotBeToldApart) {
  TestCluster cluster(GpuNode("bad", 2) + GpuNode("good", 2) + SharePod("p", 10) +
                      DeviceObject("bad", "{type: gpu, health: true}, {type: gpu, health: true}"));
  EXPECT_EQ(cluster.Feasible("p"), Names{"good"});
  EXPECT_THAT(cluster.engine().TakeWarnings(), ElementsAre(HasSubstr("Device bad: two GPUs have minor 0")));
}

TEST(DeviceShare, ARestartFindsEveryCardAsItWasLeft) {
  std::mt19937 random(1);
  const std::string nodes = GpuNode("a", 8) + GpuNode("b", 3);
  std::map<std::string, int> percents;
  std::string pending;
  for (int i = 0; i < 30; ++i) {
    const std::string name = fmt::format("p{}", i);
    pending += SharePod(name, percents[name] = i % 9 == 1 ? 200 : 1 + static_cast<int>(random() % 100));
  }
  TestCluster first(nodes + pending);
  std::string bound;
  for (const auto& [name, node] : first.Schedule()) {
    const std::string record = AnnotationOn(first, name, kDeviceAllocatedAnnotation);
    bound += SharePod(name, percents[name]).On(node).Metadata(Annotation(kDeviceAllocatedAnnotation, record));
  }
  TestCluster second(nodes + bound);
  for (const std::string_view node : {"a", "b"}) {
    EXPECT_EQ(UseOfCards(second, node), UseOfCards(first, node));
    EXPECT_THAT(UseOfCards(second, node), testing::Each(testing::AllOf(testing::Gt(50), testing::Le(100))));
  }
}

TEST(DeviceShare, CachesChangeNoAnswerAsPodsAndNodesComeAndGo) {
  std::mt19937 random(2);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const std::string nodes = GpuNode("n0", 4) + GpuNode("n1", 2) + GpuNode("n2", 8);
  TestCluster fast(nodes);
  TestCluster plain(nodes, "", {.fast_paths = FastPaths::Plain()});
  for (int step = 0; step < 300; ++step) {
    const std::string name = fmt::format("p{}", below(24));
    const std::string node = fmt::format("n{}", below(3));
    MakePod pod = below(4) == 0 ? WholePod(name, below(3)) : SharePod(name, 10 * below(11));
    if (below(12) == 0) pod.On(node);
    const std::string change = below(15) == 0 ? std::string(GpuNode(node, 1 + below(8)))
                                              : std::string(pod.Metadata(fmt::format("uid: u{}", step)));
    for (TestCluster* cluster : {&fast, &plain}) cluster->cluster().Apply(DecodeAll(change)[0]);
    const std::map<std::string, std::string> placed = fast.Schedule();
    ASSERT_EQ(placed, plain.Schedule()) << "at step " << step;
    for (const auto& [each, where] : placed) ASSERT_EQ(GrantedCards(fast, each), GrantedCards(plain, each));
  }
}

}  // namespace
}  // namespace stowage::test
