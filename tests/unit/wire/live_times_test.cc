// Times that only a stream's earlier ones can settle.

#include <gmock/gmock.h>

#include "text/duration.h"
#include "text/timestamp.h"
#include "unit/wire/lone_decoder.h"

namespace takens {
namespace {

constexpr int64_t kNowNs = 1'798'761'600 * kSecondNs;
constexpr int64_t kRushNs = 20'000;  // Between the messages of a queue.

int64_t TimeOf(LoneDecoder& decoder, const std::string& time, int64_t arrival_ns, const char* topic = "s") {
  return decoder.Decode(topic, "1 " + time, arrival_ns)[0].samples.times_ns.back();
}

struct Counter {
  int64_t first = 0;
  int64_t step = 0;
  int64_t interval_ns = 0;

  // The number of counts that are not read in this unit.
  int Misread(int64_t unit_ns) const {
    LoneDecoder decoder({.format = Format::kText});
    int misread = 0;
    for (int64_t i = 0; i < 1000; ++i) {
      const int64_t count = first + i * step;
      const int64_t arrival_ns = kNowNs + i * interval_ns + i % 3 * (interval_ns / 20);
      misread += TimeOf(decoder, std::to_string(count), arrival_ns) != count * unit_ns;
    }
    return misread;
  }
};

TEST(CountUnits, AnUptimeIsKnownFromItsSecondCount) {
  for (const Counter counter : {Counter{5000, 1000, kSecondNs},
                                {5000, 1003, kRushNs},
                                {777, 100, kRushNs},
                                {5000, 90'000, kRushNs},
                                {5000, 900'000, 15 * kMinuteNs},
                                {5000, 3'600'000, kHourNs},
                                {3000, 10, 10 * kMillisecondNs},
                                {12'345, 37'012, 37 * kSecondNs},
                                {5000, 60'000, kMinuteNs},
                                {1'798'600'000, 1000, kSecondNs}}) {
    EXPECT_EQ(counter.Misread(kMillisecondNs), 1) << counter.first << " by " << counter.step;
  }
  EXPECT_EQ((Counter{2'000'000, 1'000'000, kSecondNs}.Misread(kMicrosecondNs)), 1);
}

TEST(CountUnits, AStepThatIsUsualInSecondsTakesTwoSecondsToShow) {
  EXPECT_THAT((Counter{0, 10, 10 * kMillisecondNs}.Misread(kMillisecondNs)), testing::Le(200));
}

TEST(CountUnits, SecondsStaySecondsLiveOrReplayed) {
  for (const Counter counter : {Counter{5000, 1, kSecondNs},
                                {5000, 1000, 1000 * kSecondNs},
                                {0, 1, kRushNs},
                                {915'148'800, 100, kRushNs},
                                {0, 60, 60 * kMillisecondNs},
                                {5000, 47, kRushNs},
                                {1'706'745'600, 1, kMillisecondNs},
                                {1'706'745'600, 1000, kRushNs},
                                {1'706'745'600, 47, 47 * kMillisecondNs},
                                {1'798'761'600, 10, 10 * kSecondNs}}) {
    EXPECT_EQ(counter.Misread(kSecondNs), 0) << counter.first << " by " << counter.step;
  }
}

TEST(CountUnits, TheFirstReadingIsNotLostAndTheUnitOutlastsARestart) {
  LoneDecoder decoder({.format = Format::kJson});
  decoder.Decode("s", R"({"value": 7, "ts": 5000})", kNowNs);
  const DecodedBatch& batch = decoder.Decode("s", R"({"value": 8, "ts": 6000})", kNowNs + kSecondNs);
  EXPECT_EQ(Show(batch), "s: 7 8 @ 5000000000 6000000000");
  EXPECT_THAT(batch.notice(), testing::HasSubstr("1ms"));
  decoder.Restart();
  EXPECT_EQ(Show(decoder.Decode("s", R"({"value": 9, "ts": 7000})", kNowNs)), "s: 9 @ 7000000000");
  EXPECT_EQ(Show(decoder.Decode("s", R"({"value": 9, "ts": 1798761600})", kNowNs)),
            "s: 9 @ 1798761600000000000");
}

TEST(CountUnits, NumberedSamplesKeepTheirUnitAtAnyPace) {
  LoneDecoder decoder({.format = Format::kText});
  for (int64_t i = 0; i < 5000; ++i)
    ASSERT_EQ(TimeOf(decoder, std::to_string(i), kNowNs + i * kMillisecondNs), i * kSecondNs);
}

TEST(CountUnits, AUnitEndsWhenTheCountLeapsButNotAsItGrows) {
  for (const bool restarts : {false, true}) {
    LoneDecoder decoder({.format = Format::kText});
    for (const char* topic : {"set", "grown"}) {
      for (const char* count : {"0", "100", "200"}) TimeOf(decoder, count, kNowNs, topic);
    }
    for (int64_t count = 100'000'000; count < 1'700'000'000; count += 100'000'000)
      TimeOf(decoder, std::to_string(count), kNowNs, "grown");
    if (restarts) decoder.Restart();
    EXPECT_EQ(TimeOf(decoder, "1700000000", kNowNs, "set"), 1'700'000'000 * kSecondNs);
    EXPECT_EQ(TimeOf(decoder, "1700000000", kNowNs, "grown"), 1'700'000'000 * kMillisecondNs);
  }
}

TEST(CountUnits, OneMessageMayShowTheUnitAndAStatedUnitStands) {
  const char* payload = "a 1 1000\nb 1 1000\na 2 2000";
  EXPECT_EQ(Show(LoneDecoder({.format = Format::kText}).Decode("", payload, kNowNs)),
            "a: 1 @ 1000000000; b: 1 @ 1000000000000; a: 2 @ 2000000000");
  EXPECT_THAT(
      Show(LoneDecoder({.format = Format::kText, .time_unit_ns = kSecondNs}).Decode("", payload, kNowNs)),
      testing::EndsWith("a: 2 @ 2000000000000"));
}

const PayloadOptions kBerlin{.format = Format::kText, .timezone = "Europe/Berlin"};
constexpr int64_t kAutumnNs = 1'729'990'800 * kSecondNs;  // When Berlin's clocks went back in 2024.

std::string BerlinClock(int64_t time_ns) {
  return FormatTime(time_ns + (time_ns < kAutumnNs ? 2 : 1) * kHourNs).substr(0, 19);
}

TEST(LocalTimes, EachStreamTakesThePassThatContinuesIt) {
  for (const int64_t step_ns : {10 * kSecondNs, 15 * kMinuteNs, kHourNs}) {
    for (const bool live : {true, false}) {
      for (const bool restarts : {false, true}) {
        // There nothing tells the second 02:00 from a repeat of the first.
        if (restarts && !live && step_ns == kHourNs) continue;
        LoneDecoder decoder(kBerlin);
        for (int64_t ns = kAutumnNs - 3 * kHourNs; ns < kAutumnNs + 3 * kHourNs; ns += step_ns) {
          if (restarts) decoder.Restart();
          const int64_t behind_ns = ns - 30 * kMinuteNs;
          ASSERT_EQ(TimeOf(decoder, BerlinClock(ns), live ? ns : kNowNs), ns) << step_ns << live << restarts;
          ASSERT_EQ(TimeOf(decoder, BerlinClock(behind_ns), live ? behind_ns : kNowNs, "behind"), behind_ns);
        }
      }
    }
  }
}

TEST(LocalTimes, ARepeatedOrLateSampleStaysInItsPass) {
  LoneDecoder decoder(kBerlin);
  for (const int minute : {-33, -32, -31, -31, -29, -30, -28, -1, 0, 1, 1, -1, 2}) {
    const int64_t ns = kAutumnNs + minute * kMinuteNs;
    EXPECT_EQ(TimeOf(decoder, BerlinClock(ns), kNowNs), ns) << minute;
  }
}

TEST(LocalTimes, AfterASilenceThePresentDecides) {
  LoneDecoder decoder(kBerlin);
  for (const int minute : {-52, -51, -50, 20, 21}) {
    const int64_t ns = kAutumnNs + minute * kMinuteNs;
    EXPECT_EQ(TimeOf(decoder, BerlinClock(ns), ns + kSecondNs), ns) << minute;
  }
  EXPECT_EQ(TimeOf(decoder, BerlinClock(kAutumnNs), kAutumnNs, "new"), kAutumnNs);
}

}  // namespace
}  // namespace takens
