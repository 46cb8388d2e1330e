#include "rebalance/scenario.h"
#include "support/devices.h"

namespace stowage::test {
namespace {

// Two pods with a device each must leave a tainted node for one that has this many.
Names MovesOntoDevices(int devices) {
  std::string cluster = GpuClass() + TemplateFor("one", Ask("r", 1)) + MakeNode("from").Taint("retiring") +
                        SliceOn("from", GpuDevices(2)) + NodeWithGpus("to", devices);
  for (const auto& [name, device] : {std::pair("a", "gpu-0"), {"b", "gpu-1"}}) {
    MakePod pod(name);
    cluster +=
        WithGeneratedClaim(pod.On("from").OwnedBy("ReplicaSet", name), name) + HeldBy(name, name, "from", device);
  }
  return MovesOf(PlanFor(cluster, Running("RemovePodsViolatingNodeTaints", "")));
}

TEST(DeviceMoves, APodMovesOnlyWhereItsReplacementsClaimCanBeAllocated) {
  EXPECT_EQ(MovesOntoDevices(0), Names{});
  EXPECT_EQ(MovesOntoDevices(1), Names{"a>to"});
  EXPECT_EQ(MovesOntoDevices(2), (Names{"a>to", "b>to"}));
}

}  // namespace
}  // namespace stowage::test
