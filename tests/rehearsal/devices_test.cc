#include "support/devices.h"

#include "rehearsed.h"

namespace stowage::test {
namespace {

MakeWorkload Trainer() { return MakeWorkload("Deployment", "train").PodSpec(UsesTemplate("one")); }

// Its one replica runs on a1, and has the only device there.
std::string TrainerOnItsDevice(int devices_elsewhere) {
  const auto has_claim = [](size_t /*index*/, MakePod& pod) {
    pod.Status("resourceClaimStatuses: [{name: gpus, resourceClaimName: held}]");
  };
  return Nodes({{"a1", 9}, {"b1", 9}}) + GpuClass() + SliceOn("a1", GpuDevices(1)) +
         SliceOn("b1", GpuDevices(devices_elsewhere)) + TemplateFor("one", Ask("r", 1)) +
         Trainer().On({"a1"}, has_claim) + HeldBy("train-0", "held", "a1", "gpu-0");
}

TEST(RehearsedDevices, ASurgeNeedsAFreeDeviceAndAPodThatGoesFreesItsOwn) {
  EXPECT_EQ(Outcome(Rehearsed(TrainerOnItsDevice(0)).Roll(Trainer().Rolling(1, 0).NewImage().Text())), "stalls 0/1");
  EXPECT_EQ(Outcome(Rehearsed(TrainerOnItsDevice(1)).Roll(Trainer().Rolling(1, 0).NewImage().Text())), "completes 1/1");
  EXPECT_EQ(Outcome(Rehearsed(TrainerOnItsDevice(0)).Roll(Trainer().Rolling(0, 1).NewImage().Text())), "completes 1/1");
}

TEST(RehearsedDevices, AnOutageIsSurvivedOnlyWithADeviceElsewhere) {
  EXPECT_EQ(Outcomes(Rehearsed(TrainerOnItsDevice(0)).Lose({"a1"}).workloads), Names{"default/train 0/1"});
  EXPECT_EQ(Outcomes(Rehearsed(TrainerOnItsDevice(1)).Lose({"a1"}).workloads), Names{});
}

TEST(RehearsedDevices, ATemplatesSpecCannotChange) {
  const CheckResult result = Rehearsed(TrainerOnItsDevice(1)).Check(TemplateFor("one", Ask("r", 2)) + Trainer().Text());
  EXPECT_THAT(result.refused.at(0).reason, testing::HasSubstr("spec cannot be changed"));
}

TEST(RehearsedDevices, APodThatNamesItsNodeGetsNone) {
  EXPECT_THAT(
      Rehearsed(TrainerOnItsDevice(1)).Roll(Trainer().PodSpec("nodeName: b1, " + UsesTemplate("one")).Text()).reason,
      testing::HasSubstr("only a scheduler allocates"));
}

}  // namespace
}  // namespace stowage::test
