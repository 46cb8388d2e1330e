#include "plugins/devices/groups/device_info.h"

#include "support/test_cluster.h"

namespace stowage::test {
namespace {

TEST(DeviceInfo, SaysWhatIsWrongWithAPodsAnnotation) {
  const struct {
    std::string_view json, fault;
  } cases[] = {
      {"{", "KubeDevice/DeviceInfo"},
      {"[]", "KubeDevice/DeviceInfo"},
      {R"({"runningcontainers": {}})", "runningcontainer\""},
      {R"({"requests": {"gpu/gpu-generate-topology": 2}})", "gpu-generate-topology"},
      {R"({"runningcontainer": {"c": {"requests": {"resource/group/gpu/cards": 1}}}})", "is not a group resource"},
      {R"({"runningcontainer": {"c": {"requests": {"resource/group/gpu//cards": 1}}}})", "is not a group resource"},
      {R"({"runningcontainer": {"c": {"requests": {"resource/group/gpu/0/cards": -1}}}})", "-1"},
      {R"({"runningcontainer": {"c": {"requests": {"resource/group/gpu/0/cards": "one"}}}})", "one"},
      {R"({"initcontainer": {"c": {"allocatefrom": {"a": "b"}}}})", "is not among the container's requests"},
  };
  for (const auto& c : cases) EXPECT_THAT(ErrorOf(ReadPodDeviceInfo(c.json)), testing::HasSubstr(c.fault)) << c.json;
}

TEST(DeviceInfo, WritesWhatItRead) {
  const std::string json =
      R"({"podname":"p","nodename":"n","requests":{"gpu/gpu-generate-topology":0},"runningcontainer":{"c":{)"
      R"("requests":{"nvidia.com/gpu":1},"devrequests":{"resource/group/gpu/0/cards":1},)"
      R"("allocatefrom":{"resource/group/gpu/0/cards":"resource/group/gpu/a/cards"},)"
      R"("scorer":{"resource/group/gpu/0/cards":1}}},"initcontainer":{"i":{}}})";
  EXPECT_EQ(WritePodDeviceInfo(Unwrap(ReadPodDeviceInfo(json))), json);
}

TEST(DeviceInfo, AReplacementKeepsOnlyWhatTheUserWrote) {
  const auto stripped = [](std::string_view json) {
    return std::string(
        WithoutDeviceAllocation(Labels().With(kDeviceInfoAnnotation, json)).Value(kDeviceInfoAnnotation));
  };
  EXPECT_EQ(stripped(R"({"nodename":"n","runningcontainer":{"c":{"requests":{"a":1},"allocatefrom":{"a":"b"}}}})"),
            R"({"runningcontainer":{"c":{"requests":{"a":1}}}})");
  EXPECT_EQ(stripped(R"({"nodename":"n","runningcontainer":{"c":{"devrequests":{"a":1},"allocatefrom":{"a":"b"}}}})"),
            "");
  EXPECT_EQ(stripped("{broken"), "{broken");
}

}  // namespace
}  // namespace stowage::test
