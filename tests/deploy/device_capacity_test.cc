#include "deploy/capacity.h"
#include "deploy/test_fleet.h"
#include "support/devices.h"

namespace stowage::test {
namespace {

Capacity CapacityOfPairs(const std::string& more) {
  TestFleet fleet(GpuClass() + NodeWithGpus("a", 5) + NodeWithGpus("b", 4) + HeldBy("x", "c", "b", "gpu-0") + more,
                  TemplateFor("pair", Ask("r", 2)) + MakeWorkload("Deployment", "web", 1, "", UsesTemplate("pair")));
  return MeasureCapacity(fleet.workloads[0]);
}

TEST(DeviceCapacity, EachReplicaGetsAClaimOfItsOwn) {
  const Capacity capacity = CapacityOfPairs("");
  EXPECT_EQ(capacity.total, 3);
  EXPECT_EQ(capacity.nodes.at(0).limited_by, "DynamicResources");
  EXPECT_THAT(capacity.nodes.at(0).reason, testing::HasSubstr("the node has 5, with 4 allocated"));
}

TEST(DeviceCapacity, AQuotaOnTheClassLimitsIt) {
  EXPECT_EQ(
      CapacityOfPairs(MakeObject("ResourceQuota", "q", "spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: 4}}"))
          .total,
      1);
}

}  // namespace
}  // namespace stowage::test
