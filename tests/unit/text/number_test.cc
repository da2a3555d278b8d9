#include "text/number.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace takens {
namespace {

TEST(Number, ReadsTheWholeTextOrNothing) {
  EXPECT_EQ(ParseNumber(" +1.5\r"), 1.5);
  EXPECT_EQ(ParseNumber("\u22122E3"), -2000);
  EXPECT_EQ(ParseNumber(".5"), 0.5);
  for (const char* text : {"", "+", "1,5", "1.5kW", "--1", "+-1", "1 2", "0x10", "1e"})
    EXPECT_FALSE(ParseNumber(text)) << text;
}

TEST(Number, OutOfRangeIsInfiniteOrZero) {
  EXPECT_EQ(ParseNumber("-1e999"), -INFINITY);
  EXPECT_EQ(ParseNumber("1e-999"), 0);
  EXPECT_TRUE(std::isnan(*ParseNumber("NAN")));
  EXPECT_FALSE(ParseInteger("9223372036854775808"));
}

TEST(Number, ScalingKeepsEveryDigit) {
  EXPECT_EQ(ParseScaled("1700000000.123456789", 1'000'000'000), 1700000000123456789);
  EXPECT_EQ(ParseScaled("-0.25", 1000), -250);
  EXPECT_EQ(ParseScaled("1.7e9", 1000), 1'700'000'000'000);
  for (const char* text : {"1e10", "nan", "inf", ""}) EXPECT_FALSE(ParseScaled(text, 1'000'000'000)) << text;
}

TEST(Number, WrittenDigitsReadBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) {
    const double value = i % 2 == 0 ? std::bit_cast<double>(random()) : std::ldexp(random(), i % 80 - 84);
    if (std::isnan(value)) continue;
    std::string text;
    AppendNumber(text, value);
    ASSERT_EQ(ParseNumber(text), value) << text;
  }
  std::string round;
  AppendNumber(round, 100000);
  EXPECT_EQ(round, "100000");
}

}  // namespace
}  // namespace takens
