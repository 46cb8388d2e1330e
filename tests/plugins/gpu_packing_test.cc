#include <numeric>
#include <random>

#include "plugins/devices/gpus/gpu_allocation.h"
#include "plugins/devices/gpus/gpu_reader.h"
#include "schedule/batch.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

// For each pod in order, "node" or "node:card,card", and "-" where it does not fit.
Names Pack(const std::string& manifests, std::string_view preset = "gpu-packing", FastPaths fast_paths = {}) {
  const auto engine =
      Unwrap(Engine::Make(Unwrap(Load(manifests)).snapshot, Unwrap(PresetConfig(preset)), {.fast_paths = fast_paths}));
  const Cluster& cluster = engine->cluster();
  const std::vector<PodId> queue = PendingInQueueOrder(engine->scheduler());
  SchedulePending(engine->scheduler());
  Names places;
  for (const PodId pod : queue) {
    std::string& place = places.emplace_back(cluster.NodeOf(pod) ? cluster.nodes().NameOf(*cluster.NodeOf(pod)) : "-");
    const auto* own = PartOf<GpuAllocation>(cluster.AllocationOf(pod));
    for (const int32_t card : own ? own->gpus : Gpus()) {
      place += fmt::format("{}{}", place.find(':') == std::string::npos ? ':' : ',', card);
    }
  }
  return places;
}

TEST(GpuPacking, KeepsTheHoleThatWaitingPodsNeed) {
  // The tightest fit for 30 is the free share of 50, which would leave the 40 and the 50 one free share of 70 between
  // them.
  const std::string cluster = GpuNode("n", 2) + ShareOnCard("a", 50, "n", 0) + ShareOnCard("b", 30, "n", 1) +
                              SharePod("p", 30) + SharePod("q", 50) + SharePod("r", 40);
  EXPECT_EQ(Pack(cluster), (Names{"n:1", "n:0", "n:1"}));
  EXPECT_EQ(Pack(cluster, "default"), (Names{"n:0", "n:1", "-"}));
}

TEST(GpuPacking, KeepsCpuWhereGpusNeedIt) {
  EXPECT_EQ(Pack(GpuNode("lean", 2, 16) + GpuNode("rich", 1, 24) + MakePod("cpu", "cpu: 12") + WholePod("a", 1, 8) +
                 WholePod("b", 1, 8) + WholePod("c", 1, 8)),
            (Names{"rich", "lean:0", "lean:1", "rich:0"}));
}

TEST(GpuPacking, LeavesGpuNodesToGpuPods) {
  EXPECT_EQ(Pack(GpuNode("a-gpu", 1) + MakeNode("b-cpu") + MakePod("p", "cpu: 1")), Names{"b-cpu"});
}

TEST(GpuPacking, FillsUsedNodesFirst) {
  EXPECT_EQ(Pack(GpuNode("a", 2) + GpuNode("b", 2) + WholePod("old", 1).On("b") + WholePod("p", 1)), Names{"b:0"});
}

TEST(GpuPacking, KeepsRoomForPodsThatNeedManyCards) {
  EXPECT_EQ(Pack(GpuNode("a", 5) + GpuNode("b", 4) + WholePod("x", 1).On("a") + WholePod("y", 1).On("b") +
                 WholePod("one", 1) + WholePod("four", 4)),
            (Names{"b:0", "a:0,1,2,3"}));
}

TEST(GpuPacking, LeavesAScarceModelToThePodsThatNeedIt) {
  EXPECT_EQ(Pack(GpuNode("a", 1).Labels("model: rare") + GpuNode("b", 4) + WholePod("any", 1) +
                 WholePod("picky", 1).Spec("nodeSelector: {model: rare}")),
            (Names{"b:0", "a:0"}));
}

TEST(GpuPacking, APodThatCouldNeverFitDoesNotSkewTheMix) {
  const std::string cluster = GpuNode("lean", 2, 16) + GpuNode("rich", 1, 24) + MakePod("cpu", "cpu: 12") +
                              WholePod("a", 1, 8) + WholePod("b", 1, 8) + WholePod("c", 1, 8);
  EXPECT_EQ(Pack(cluster + WholePod("cards", 5000) + WholePod("cores", 1, 90000)),
            (Names{"rich", "lean:0", "lean:1", "rich:0", "-", "-"}));
}

TEST(GpuPacking, LearnsOfPodsAndNodesThatComeLater) {
  TestCluster cluster(GpuNode("a", 1).Labels("model: rare") + GpuNode("b", 4) + WholePod("any", 1),
                      "profiles: [{plugins: {multiPoint: {enabled: [{name: GpuPacking}]}}}]");
  EXPECT_EQ(cluster.Scores("any", "GpuPacking").at("a"), 100);
  cluster.cluster().Apply(DecodeAll(std::string(WholePod("picky", 1).Spec("nodeSelector: {model: rare}")))[0]);
  EXPECT_LT(cluster.Scores("any", "GpuPacking").at("a"), 50);
  cluster.cluster().Apply(DecodeAll(std::string(GpuNode("c", 16)))[0]);
  EXPECT_EQ(cluster.Scores("any", "GpuPacking").at("c"), 100);
}

TEST(GpuPacking, PacksTighterThanTheOtherPresetsWithOrWithoutCaches) {
  constexpr int kPercents[] = {0, 20, 30, 45, 50, 70, 80, 100, 100, 200};
  std::mt19937 random(7);
  std::string manifests;
  for (int i = 0; i < 16; ++i) manifests += GpuNode(fmt::format("n{}", i), i % 2 == 0 ? 2 : 8, 72);
  std::vector<int> percents(130);
  for (size_t i = 0; i < percents.size(); ++i) {
    percents[i] = kPercents[random() % std::size(kPercents)];
    manifests += SharePod(fmt::format("p{}", i), percents[i], 2 + static_cast<int>(random() % 12));
  }
  const auto allocated = [&](const Names& places) {
    return std::inner_product(percents.begin(), percents.end(), places.begin(), 0, std::plus(),
                              [](int percent, const std::string& place) { return place == "-" ? 0 : percent; });
  };
  const Names packed = Pack(manifests);
  EXPECT_EQ(Pack(manifests, "gpu-packing", FastPaths::Plain()), packed);
  EXPECT_GT(allocated(packed), allocated(Pack(manifests, "packing")));
  EXPECT_GT(allocated(packed), allocated(Pack(manifests, "default")));
}

}  // namespace
}  // namespace stowage::test
