#include "wire/sample_clock.h"

#include <gmock/gmock.h>

#include "text/duration.h"

namespace takens {
namespace {

using testing::ElementsAre;

constexpr int64_t kTodayNs = 1'798'761'600 * kSecondNs;

// Relative to kTodayNs, as is `arrival_ns`.
std::vector<int64_t> Stamps(SampleClock& clock, int64_t arrival_ns, size_t count,
                            std::string_view stream = "a") {
  std::vector<int64_t> times_ns(count);
  clock.Stamp(stream, kTodayNs + arrival_ns, times_ns);
  for (int64_t& time_ns : times_ns) time_ns -= kTodayNs;
  return times_ns;
}

TEST(SampleClock, WithARateIgnoresJitterAndNeverDrifts) {
  SensorRegister sensors;
  SampleClock clock(48'000, sensors);
  EXPECT_THAT(Stamps(clock, 0, 1), ElementsAre(0));
  int64_t last_ns = 0;
  for (int i = 1; i <= 100; ++i) last_ns = Stamps(clock, (10 * i + i % 7) * kMillisecondNs, 480).back();
  EXPECT_EQ(last_ns, kSecondNs);
}

TEST(SampleClock, WithARateLeavesAGapForAnOutageButNotForABacklog) {
  SensorRegister sensors;
  SampleClock clock(1, sensors);
  EXPECT_THAT(Stamps(clock, 0, 2), ElementsAre(-kSecondNs, 0));
  for (int i = 1; i <= 20; ++i) EXPECT_THAT(Stamps(clock, 2 * i * kSecondNs, 1), ElementsAre(i * kSecondNs));
  EXPECT_THAT(Stamps(clock, kHourNs, 2), ElementsAre(kHourNs - kSecondNs, kHourNs));
}

TEST(SampleClock, WithoutARateSpreadsSamplesSinceTheStreamsLastArrival) {
  SensorRegister sensors;
  SampleClock clock(std::nullopt, sensors);
  EXPECT_THAT(Stamps(clock, 100, 1), ElementsAre(100));
  EXPECT_THAT(Stamps(clock, 390, 2, "b"), ElementsAre(390, 390));
  EXPECT_THAT(Stamps(clock, 400, 3), ElementsAre(200, 300, 400));
}

TEST(SampleClock, AfterARestartSpreadsTheFirstMessageAsUsual) {
  SensorRegister sensors;
  SampleClock clock(std::nullopt, sensors);
  for (const int64_t arrival_ns : {0, 300, 600, 900, 1200, 1500, 1800, 90'000}) Stamps(clock, arrival_ns, 3);
  SampleClock restarted(std::nullopt, sensors);
  EXPECT_THAT(Stamps(restarted, 100'000, 3), ElementsAre(99'800, 99'900, 100'000));
}

TEST(SampleClock, KeepsASteadyStreamAmongManyPassingNames) {
  SensorRegister sensors;
  SampleClock clock(1, sensors);
  for (int i = 0; i < 250'000; ++i) {
    Stamps(clock, 0, 1, std::to_string(i));
    if (i % 50'000 == 0) {
      EXPECT_THAT(Stamps(clock, 0, 1), ElementsAre(i / 50'000 * kSecondNs));
    }
  }
}

}  // namespace
}  // namespace takens
