#include "base/text.h"

#include <gtest/gtest.h>

namespace stowage {
namespace {

TEST(Text, FindsTheNearestName) {
  constexpr std::string_view kNames[] = {"NodePorts", "NodeName", "NodeAffinity"};
  EXPECT_EQ(NearestName("nodeports", kNames), "NodePorts");
  EXPECT_EQ(NearestName("NodeAfinity", kNames), "NodeAffinity");
  EXPECT_EQ(EditDistance("memroy", "memory"), 1U);
}

TEST(Text, SuggestsOnlyWhatIsVeryNear) {
  constexpr std::string_view kNames[] = {"--secure-port", "--leader-elect-lease-duration", "cpu", "a"};
  const struct {
    std::string_view typed, meant;
  } cases[] = {
      {"--secure-prot", "--secure-port"},
      {"--leader-elect-lease-durat", "--leader-elect-lease-duration"},
      {"--leader-elect-lease-dura", ""},
      {"--feature-gates", ""},
      {"cpus", "cpu"},
      {"gpus", ""},
      {"b", ""},
      {"", ""},
  };
  for (const auto& [typed, meant] : cases) EXPECT_EQ(NearestName(typed, kNames), meant) << typed;
  EXPECT_EQ(Suggest("cpus", kNames, "."), "; did you mean \"cpu\"?");
  EXPECT_EQ(Suggest("disk", kNames, "."), ".");
}

TEST(Text, ParsesOnlyWholeIntegers) {
  EXPECT_EQ(ParseInteger("+12"), 12);
  EXPECT_EQ(ParseInteger("-12"), -12);
  for (const char* text : {"", "1x", "1.0", "+-1", " 1", "9223372036854775808"})
    EXPECT_FALSE(ParseInteger(text)) << text;
}

TEST(Text, EscapesWhatWouldDriveATerminal) {
  EXPECT_EQ(Printable("a\x1b[2Jb\n"), "a\\x1b[2Jb\\x0a");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\x9b");
  EXPECT_EQ(Printable("zürich"), "zürich");
}

}  // namespace
}  // namespace stowage
