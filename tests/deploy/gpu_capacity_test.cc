#include "deploy/capacity.h"
#include "deploy/test_fleet.h"
#include "plugins/devices/groups/device_info.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

TEST(GpuCapacity, CountsSharesCardByCard) {
  TestFleet fleet(GpuNode("n", 3) + ShareOnCard("a", 70, "n", 0) + ShareOnCard("b", 30, "n", 1),
                  SharePod("share", 40) + WholePod("whole", 1));
  const NodeCapacity shares = MeasureCapacity(fleet.workloads[0]).nodes.at(0);
  EXPECT_EQ(shares.capacity, 3);
  EXPECT_EQ(shares.limited_by, "DeviceShare");
  EXPECT_THAT(shares.reason, testing::HasSubstr("0.8 GPUs are free here, but no card has 40%"));
  EXPECT_EQ(MeasureCapacity(fleet.workloads[1]).total, 1);
}

TEST(GpuCapacity, CountsPairsGroupByGroup) {
  const auto cards = [](std::initializer_list<std::string_view> paths) {
    std::string members;
    for (const std::string_view path : paths) {
      members += fmt::format(R"({}"resource/group/gpugrp0/{}/cards": 1)", members.empty() ? "" : ", ", path);
    }
    return "{" + members + "}";
  };
  const std::string node = R"({"allocatable": )" + cards({"0/gpu/a", "0/gpu/b", "0/gpu/c", "1/gpu/d"}) + "}";
  const std::string pod = R"({"runningcontainer": {"main": {"requests": )" + cards({"0/gpu/0", "0/gpu/1"}) + "}}}";
  TestFleet fleet(MakeNode("n").Metadata(Annotation(kDeviceInfoAnnotation, node)),
                  MakePod("pair").Metadata(Annotation(kDeviceInfoAnnotation, pod)));
  const NodeCapacity pairs = MeasureCapacity(fleet.workloads[0]).nodes.at(0);
  EXPECT_EQ(pairs.capacity, 1);
  EXPECT_EQ(pairs.limited_by, "DeviceGroups");
}

}  // namespace
}  // namespace stowage::test
