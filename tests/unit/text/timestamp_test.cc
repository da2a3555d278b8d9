#include "text/timestamp.h"

#include <gtest/gtest.h>

#include <random>

#include "text/calendar.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr int64_t kFebruaryFirstNs = 1706792400 * kSecondNs;  // 2024-02-01T13:00:00Z.

TEST(Timestamp, ReadsTheUsualSpellings) {
  for (const char* text :
       {"2024-02-01T13:00:00Z", "2024-02-01t13:00:00z", "2024-02-01 13:00", "2024/2/1 1:00:00 PM",
        "2024-02-01T18:30:00+05:30", "2024-02-01 08:00:00 -0500", "2024-02-01 14:00:00.000+01",
        "2024-02-01 13:00:00 UTC", "20240201T130000Z", "1 Feb 2024 13:00", "01-FEB-24 13.00.00",
        "February 1, 2024, 1 pm", "Thu, 01 Feb 2024 13:00:00 GMT", "Thu Feb  1 13:00:00 2024", "1706792400",
        "1706792400000", "1706792400000000", "1706792400000000000", "1.7067924e9"}) {
    EXPECT_EQ(ParseTime(text), kFebruaryFirstNs) << text;
  }
}

TEST(Timestamp, RefusesTheAmbiguousAndTheImpossible) {
  for (const char* text : {"", "01/02/2024", "2023-02-29", "2024-13-01", "2024-02-01 25:00",
                           "2024-02-01 13:61", "2024-02-01 13:00 pm", "2024-02-01 13:00 CST",
                           "2024-02-01 12:34.5", "9999-01-01", "0024-02-01", "nan", "1e30"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Timestamp, KnowsTheEdgesOfADay) {
  EXPECT_EQ(ParseTime("2024-01-31 24:00"), ParseTime("2024-02-01"));
  EXPECT_EQ(ParseTime("2024-02-01 12:00 AM"), ParseTime("2024-02-01"));
  EXPECT_EQ(ParseTime("2016-12-31T23:59:60Z"), ParseTime("2017-01-01"));
}

TEST(Timestamp, EpochNumbersAreExactInAnyUnit) {
  EXPECT_EQ(ParseTime("1706792400.000000001"), kFebruaryFirstNs + 1);
  EXPECT_EQ(ParseTime("1500", kMillisecondNs), 1500 * kMillisecondNs);
  EXPECT_EQ(ParseTime("1706792400.1"), kFebruaryFirstNs + 100 * kMillisecondNs);
  EXPECT_EQ(ParseTime("1706792400000"), kFebruaryFirstNs);
  EXPECT_FALSE(ParseTime("1706792400000", kSecondNs));
}

TEST(Timestamp, FormatReadsBack) {
  EXPECT_EQ(FormatTime(kFebruaryFirstNs + 250 * kMillisecondNs), "2024-02-01T13:00:00.250Z");
  EXPECT_EQ(FormatTime(-1), "1969-12-31T23:59:59.999999999Z");
  EXPECT_EQ(FormatTime(INT64_MIN), "1677-09-21T00:12:43.145224192Z");
  std::mt19937_64 random(3);
  for (int i = 0; i < 5000; ++i) {
    const int64_t ns = static_cast<int64_t>(random()) / 8 * 7;
    ASSERT_EQ(ParseTime(FormatTime(ns)), ns);
  }
}

TEST(Timestamp, AZoneAppliesOnlyWhereTheTextHasNoOffset) {
  for (const char* name : {"Europe/Berlin", "+01:00", "UTC+1", "Etc/GMT-1"}) {
    const TimeZone zone = TimeZone::Load(name).value();
    EXPECT_EQ(ParseTime("2024-02-01 14:00", std::nullopt, zone), kFebruaryFirstNs) << name;
    EXPECT_EQ(ParseTime("2024-02-01 13:00Z", std::nullopt, zone), kFebruaryFirstNs) << name;
  }
  for (const char* name : {"", "Mars/Olympus", "+25:00"}) EXPECT_FALSE(TimeZone::Load(name)) << name;
}

TEST(Timestamp, AFormatSaysWhetherItHadAnOffset) {
  EXPECT_EQ(ParseDate("13h00 01/02/24", std::string("%Hh%M %d/%m/%y")),
            (ClockReading{kFebruaryFirstNs, false}));
  EXPECT_EQ(ParseDate("01/Feb/2024:14:00:00 +0100", std::string("%d/%b/%Y:%H:%M:%S %z")),
            (ClockReading{kFebruaryFirstNs, true}));
  EXPECT_FALSE(ParseDate("01/02/24", std::string("%d/%m/%Y")));  // Not the year 24.
}

}  // namespace
}  // namespace takens
