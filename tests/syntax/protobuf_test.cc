#include "syntax/protobuf.h"

#include <gtest/gtest.h>

namespace stowage {
namespace {

TEST(Protobuf, ReplacesOneFieldAndKeepsEveryOtherByte) {
  using namespace std::string_literals;
  const ProtobufEdit edits[] = {{1, 14, {"x", "yz"}}};
  // The metadata has a varint in field 7 and "old" in field 14, and the spec has "{ }".
  const std::string object = "k8s\0\x12\x0f"s + "\x0a\x08\x38\x96\x01\x72\x03old" + "\x12\x03{ }";
  EXPECT_EQ(EditProtobufObject(object, edits),
            "k8s\0\x12\x11"s + "\x12\x03{ }" + "\x0a\x0a\x38\x96\x01\x72\x01x\x72\x02yz");
  for (size_t size = 5; size < object.size(); ++size)
    EXPECT_EQ(EditProtobufObject(object.substr(0, size), edits), std::nullopt);
  EXPECT_EQ(EditProtobufObject("{}", edits), std::nullopt);
  EXPECT_EQ(ProtobufField(1, std::string(300, 'x')).substr(0, 3), "\x0a\xac\x02");
}

}  // namespace
}  // namespace stowage
