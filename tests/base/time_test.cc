#include "base/time.h"

#include <gtest/gtest.h>

namespace stowage {
namespace {

using namespace std::chrono_literals;

TEST(Time, ReadsEverySpelling) {
  for (const char* text :
       {"2025-03-01T12:30:00Z", "2025-03-01t12:30:00z", "2025-03-01T12:30:00.999999Z", "2025-03-01 12:30:00",
        "2025-03-01T14:30:00+02:00", "2025-03-01 07:00:00-0530", "2025-3-1 12:30:00 +00", "2025-03-01T12:30Z"}) {
    EXPECT_EQ(FormatTime(ParseTime(text).value()), "2025-03-01T12:30:00Z") << text;
  }
  EXPECT_EQ(FormatTime(ParseTime("2024-02-29").value()), "2024-02-29T00:00:00Z");
}

TEST(Time, RefusesWhatIsAmbiguousOrImpossible) {
  for (const char* text : {"01/02/2025", "2025-02-30", "2025-03-01T25:00:00Z", "2025-03-01T12:30:00 CET", "1740832200",
                           "infinite-future", ""}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Time, ReadsGoDurations) {
  EXPECT_EQ(ParseDuration("1h30m"), 90min);
  EXPECT_EQ(ParseDuration("1.5s"), 1500ms);
  EXPECT_EQ(ParseDuration("0"), 0s);
  for (const char* text : {"", "10", "1d", "s", "1..5s", "9999999h", "inf"}) EXPECT_FALSE(ParseDuration(text)) << text;
}

}  // namespace
}  // namespace stowage
