#include <gmock/gmock.h>

#include <map>

#include "syntax/object_stream.h"

namespace stowage::test {
namespace {

using testing::HasSubstr;

constexpr int kItems = 2000;  // Enough for several batches.

struct LongListRead {
  std::vector<std::string> places;
  std::string error;
};

// Item N is named N and stands on line N + 2, unless `others` gives its text.
LongListRead ReadLongList(const std::map<int, std::string>& others, std::string_view end = "]}") {
  std::string text = R"({"apiVersion":"v1","kind":"List","items":[)";
  for (int i = 0; i < kItems; ++i) {
    text += i == 0 ? "\n" : ",\n";
    text += others.contains(i) ? others.at(i) : fmt::format(R"({{"kind":"Pod","name":"{}"}})", i);
  }
  text += end;
  LongListRead read;
  const Result<> result = ReadObjects(OpenMemory(text), "f", [&](Field object, TypeName /*type*/) -> Result<> {
    if (object["bad"]) return Fail("{}: bad", object.Where());
    read.places.push_back(object["name"].String() + " " + object.Where());
    return {};
  });
  if (!result) read.error = result.error().message;
  return read;
}

TEST(JsonPipeline, HandsOverEveryItemInOrderWithItsLine) {
  const std::string large = fmt::format(R"({{"kind":"Pod","name":"1500","note":"{}"}})", std::string(100'000, 'x'));
  const LongListRead read = ReadLongList({{1500, large}});
  EXPECT_EQ(read.error, "");
  ASSERT_EQ(read.places.size(), kItems);
  for (int i = 0; i < kItems; ++i) ASSERT_THAT(read.places[i], testing::StartsWith(fmt::format("{} f:{}", i, i + 2)));
}

TEST(JsonPipeline, TheFirstFaultInTheFileIsTheOneReported) {
  const std::string refused = R"({"kind":"Pod","bad":true})";
  const std::string broken = R"({"kind":"Pod",,})";
  const LongListRead unparsed = ReadLongList({{1300, broken}, {1301, refused}});
  EXPECT_THAT(unparsed.error, HasSubstr("f:1302: not valid JSON"));
  EXPECT_EQ(unparsed.places.size(), 1300U);
  const LongListRead undecoded = ReadLongList({{1300, refused}, {1301, broken}, {1700, broken}});
  EXPECT_THAT(undecoded.error, HasSubstr("f:1302"));
  EXPECT_EQ(undecoded.places.size(), 1300U);
  EXPECT_THAT(ReadLongList({{1999, refused}}, ",{").error, HasSubstr("f:2001: bad"));
  EXPECT_THAT(ReadLongList({}, ",{").error, HasSubstr("cut off"));
}

}  // namespace
}  // namespace stowage::test
