#include "plugins/devices/gpus/gpu_reader.h"

#include "support/gpus.h"

namespace stowage::test {
namespace {

TEST(GpusOf, ComeFromTheDeviceElseFromAllocatable) {
  TestCluster cluster(GpuNode("described", 8) + GpuNode("counted", 2) + MakeNode("shared", "koordinator.sh/gpu: 300") +
                      MakeNode("none") + MakeObject("Device", "described", R"(
      apiVersion: scheduling.koordinator.sh/v1alpha1, spec: {devices: [
        {type: gpu, minor: 5, health: false}, {type: rdma, minor: 0, health: true}, {type: gpu, minor: 2, health: true}]})"));
  EXPECT_EQ(GpusOf(cluster.cluster(), cluster.NodeNamed("described")),
            (std::vector<Gpu>{{.index = 2}, {.index = 5, .healthy = false}}));
  EXPECT_EQ(UseOfCards(cluster, "counted"), (Gpus{0, 0}));
  EXPECT_EQ(UseOfCards(cluster, "shared"), (Gpus{0, 0, 0}));
  EXPECT_EQ(UseOfCards(cluster, "none"), Gpus{});
}

TEST(GpusOf, PutsPodsWithoutARecordOnTheLastCardsWithRoom) {
  TestCluster cluster(GpuNode("n", 4) + SharePod("small", 30).On("n") + WholePod("whole", 1).On("n") +
                      SharePod("large", 80).On("n") + ShareOnCard("recorded", 60, "n", 3));
  EXPECT_EQ(UseOfCards(cluster, "n"), (Gpus{0, 80, 100, 90}));
}

TEST(CardAnnotation, ReadsCoresAndMemoryApart) {
  EXPECT_EQ(Unwrap(ReadGpuShares(R"({"rdma": [{"minor": 7}], "gpu": [
      {"minor": 1, "resources": {"koordinator.sh/gpu-core": "20", "koordinator.sh/gpu-memory-ratio": 45}},
      {"minor": 3, "resources": {"koordinator.sh/gpu-memory": "8Gi"}}]})")),
            (std::vector<GpuShare>{{1, {.core = 20, .ratio = 45}}, {3, {.bytes = int64_t{8} << 30}}}));
}

TEST(CardAnnotation, RefusesWhatCannotBeTrusted) {
  for (const std::string_view json : {"", "gpu", R"({"gpu": 1})", R"({"gpu": [{}]})", R"({"gpu": [{"minor": -1}]})",
                                      R"({"gpu": [{"minor": 0, "resources": {"koordinator.sh/gpu-core": "101"}}]})"}) {
    EXPECT_THAT(ErrorOf(ReadGpuShares(json)), testing::HasSubstr(kDeviceAllocatedAnnotation)) << json;
  }
}

}  // namespace
}  // namespace stowage::test
