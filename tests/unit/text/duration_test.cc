#include "text/duration.h"

#include <gtest/gtest.h>

#include <random>

namespace takens {
namespace {

TEST(Duration, ReadsUnitsFractionsAndSums) {
  EXPECT_EQ(ParseDuration("250ms"), 250 * kMillisecondNs);
  EXPECT_EQ(ParseDuration("1.5h"), 90 * kMinuteNs);
  EXPECT_EQ(ParseDuration("1h 30m"), 90 * kMinuteNs);
  EXPECT_EQ(ParseDuration("10 Minutes"), 10 * kMinuteNs);
  EXPECT_EQ(ParseDuration("2w"), 14 * kDayNs);
}

TEST(Duration, RefusesWhatIsUnclearOrTooLong) {
  for (const char* text : {"", "5", "h", "-1s", "1M", "1h30", "1.2.3s", "1y", "200000d", "100000d100000d"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

TEST(Duration, ExactFormReadsBack) {
  EXPECT_EQ(FormatDuration(90 * kMinuteNs), "1h30m");
  EXPECT_EQ(FormatDuration(2500 * kMillisecondNs), "2.5s");
  std::mt19937_64 random(2);
  for (int i = 0; i < 5000; ++i) {
    const auto ns = static_cast<int64_t>(random() >> (2 + i % 62));
    ASSERT_EQ(ParseDuration(FormatDuration(ns)), ns) << FormatDuration(ns);
  }
}

TEST(Duration, RoughFormIsShort) {
  EXPECT_EQ(FormatRoughDuration(1234567), "1.23ms");
  EXPECT_EQ(FormatRoughDuration(kDayNs + 5 * kHourNs + 40 * kMinuteNs), "1d6h");
  EXPECT_EQ(FormatRoughDuration(INT64_MAX), "106751d23h");
}

}  // namespace
}  // namespace takens
