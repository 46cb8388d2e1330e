#include "model/quantity.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "model/resources.h"

namespace stowage {
namespace {

TEST(Quantity, ReadsEverySpelling) {
  const struct {
    const char* text;
    int64_t millis;
  } cases[] = {
      {"1", 1000},        {"500m", 500},     {"0.1", 100},          {".5", 500},          {"5.", 5000},
      {"+2", 2000},       {"1k", 1'000'000}, {"1Ki", 1'024'000},    {"1.5Ki", 1'536'000}, {"129e6", 129'000'000'000},
      {"1E3", 1'000'000}, {"1e-3", 1},       {"1e+2", 100'000},     {"100u", 1},          {"1n", 1},
      {"1e-400", 1},      {"0", 0},          {"0e999999999999", 0}, {" 2 ", 2000},        {"1.1Gi", 1'181'116'006'400}};
  for (const auto& c : cases) EXPECT_EQ(Quantity::Parse(c.text).value().Millis(), c.millis) << c.text;
  EXPECT_EQ(Quantity::Parse("1E").value().Units(), 1'000'000'000'000'000'000);
}

TEST(Quantity, RefusesWhatKubernetesRefuses) {
  for (const char* text : {"", "Mi", "1K", "1GB", "1gi", "1 Gi", "1,5", "1.2.3", "1e", "1e1.5", "--1", "0x10"}) {
    EXPECT_FALSE(Quantity::Parse(text)) << text;
  }
}

TEST(Quantity, RoundsUpOnlyAfterSumming) {
  Quantity sum = *Quantity::Parse("1.1Gi");
  sum += *Quantity::Parse("1.1Gi");
  EXPECT_EQ(sum.Units(), 2'362'232'013);
}

TEST(Quantity, StopsAtTheLimitRatherThanOverflowing) {
  Quantity sum = *Quantity::Parse("1e400");
  EXPECT_EQ(sum.Units(), INT64_MAX);
  sum += *Quantity::Parse("8Ei");
  EXPECT_EQ(sum.Units(), INT64_MAX);
  EXPECT_EQ(sum.Millis(), INT64_MAX);
}

TEST(Quantity, ReadsBackWhatIsPrinted) {
  EXPECT_TRUE(rc::check([](uint32_t digits, uint8_t shift) {
    const int64_t amount = int64_t{digits} << (shift % 31U);
    RC_ASSERT(Quantity::Parse(FormatAmount(kCpu, amount)).value().Millis() == amount);
    RC_ASSERT(Quantity::Parse(FormatAmount(kMemory, amount)).value().Units() == amount);
  }));
}

}  // namespace
}  // namespace stowage
