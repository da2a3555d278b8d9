// Sensors that fall silent, and counters that reset, by the clock.

#include <gtest/gtest.h>

#include "unit/stream/timed_rig.h"

namespace takens {
namespace {

double Inverter(int64_t time_ns) {
  return Sunlight(time_ns) > 0 ? Sunlight(time_ns) * (1 + 0.03 * Noise(time_ns / kMinuteNs)) : NAN;
}

TEST(NightlySilence, HasAForecastAtEveryStep) {
  for (const int64_t step_ns : {kQuarterNs, kHourNs}) {
    TimedRig rig({.horizon = {.duration_ns = kDayNs}}, Day(0), step_ns);
    for (const double day : {9.0, 12.5, 14.0}) {
      rig.RunUntil(Day(day), Inverter);
      EXPECT_TRUE(IsFinite(rig.Predict()));
      EXPECT_LT(rig.WorstError(Sunlight), 500) << step_ns << " on day " << day;
    }
  }
}

TEST(NightlySilence, IsNotStaleButASilentDayIs) {
  TimedRig rig({}, Day(0), 5 * kMinuteNs, Training::kByJobs);
  const auto run_live = [&](double day, const Timetable& timetable) {
    while (rig.next_ns < Day(day)) {
      rig.stream.Tick(*(rig.arrival_ns = rig.next_ns), rig.events);
      rig.RunUntil(rig.next_ns + 1, timetable);
    }
  };
  run_live(8.5, Inverter);
  EXPECT_EQ(rig.StartsSince(EventKind::kStale, Day(3.5)), 0);
  EXPECT_EQ(rig.stream.status().reason, "waiting for its first training");
  run_live(9, Inverter);
  run_live(9.9, [](int64_t) { return NAN; });
  EXPECT_EQ(rig.stream.state(), StreamState::kStale);
}

TEST(NightlySilence, OutagesAreNoHabit) {
  TimedRig rig({}, Day(0.5), kMinuteNs, Training::kByJobs);
  for (const double day : {0.5, 10.5, 20.5, 30.5}) {
    rig.next_ns = Day(day);
    rig.RunUntil(Day(day + 0.3), [](int64_t time_ns) { return NoisyWave(time_ns / kMinuteNs); });
  }
  rig.stream.Tick(*(rig.arrival_ns = rig.next_ns), rig.events);
  rig.Add(0, rig.next_ns);
  rig.stream.Tick(rig.next_ns + kHourNs, rig.events);
  EXPECT_EQ(rig.stream.state(), StreamState::kStale);
}

// It counts about 0.5 an hour, and starts again whenever `period_of` changes.
Timetable Meter(const std::function<int64_t(int64_t)>& period_of, int64_t step_ns) {
  return [=, total = 0.0, period = int64_t{0}](int64_t time_ns) mutable {
    if (std::exchange(period, period_of(time_ns)) != period_of(time_ns)) total = 0;
    return total += static_cast<double>(step_ns) / kHourNs * (0.5 + 0.05 * Noise(time_ns / step_ns));
  };
}

// The first lead, from 0, that is lower than the one before.
int FirstFall(const TimedRig& rig) {
  const std::vector<double> values = rig.Predict().prediction.values;
  return static_cast<int>(std::ranges::is_sorted_until(values) - values.begin());
}

TEST(ScheduledReset, AtMidnightFiresNoAlarmAndIsForecast) {
  TimedRig rig({.counter = true, .alarm_above = 15}, Day(0), kQuarterNs);
  rig.RunUntil(Day(9) - 10 * kQuarterNs, Meter([](int64_t time_ns) { return time_ns / kDayNs; }, kQuarterNs));
  EXPECT_EQ(rig.StartsSince(EventKind::kThreshold, Day(2.5)), 0);
  EXPECT_LT(rig.WorstError([](int64_t time_ns) { return 0.5 * HourOf(time_ns) + 0.125; }), 0.5);
  EXPECT_EQ(FirstFall(rig), 10);
  Forecast restored;
  rig.Restored().Predict(restored);
  EXPECT_EQ(restored, rig.Predict());
}

TEST(ScheduledReset, IsLearnedForAnyHourZoneAndPeriod) {
  const TimeZone berlin = Zone("Europe/Berlin");
  const auto local_day = [&](int64_t time_ns) { return LocalTime(berlin, time_ns).date; };
  const struct {
    std::function<int64_t(int64_t)> period_of;
    TimeZone zone;
    int64_t step_ns;
    const char* reset;
  } cases[] = {
      {[](int64_t time_ns) { return time_ns / kHourNs; }, {}, kMinuteNs, "2024-01-01 08:00"},
      {[](int64_t time_ns) { return (time_ns - 6 * kHourNs) / kDayNs; }, {}, kHourNs, "2024-01-05 06:00"},
      {local_day, berlin, kHourNs, "2024-03-31 22:00"},
      {local_day, {}, kHourNs, "2024-04-01 22:00"},
      {[](int64_t time_ns) { return (time_ns - kMondayNs) / (7 * kDayNs); }, {}, kHourNs, "2024-01-22"},
      {[](int64_t time_ns) { return LocalTime({}, time_ns).month; }, {}, 6 * kHourNs, "2024-05-01"},
  };
  for (const auto& [period_of, zone, step_ns, reset] : cases) {
    TimedRig rig({.horizon = {12}, .counter = true, .civil = {zone}}, Day(0), step_ns, Training::kByJobs);
    rig.RunUntil(At(reset) - 5 * step_ns, Meter(period_of, step_ns));
    EXPECT_EQ(FirstFall(rig), 5) << reset;
  }
}

TEST(ScheduledReset, IsLearnedThroughASilentNightAndFromABackfill) {
  const Timetable meter = Meter([](int64_t time_ns) { return time_ns / kDayNs; }, kHourNs);
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  for (int64_t time_ns = Day(0); time_ns < Day(5); time_ns += kHourNs) {
    if (Sunlight(time_ns) == 0) continue;
    values.push_back(meter(time_ns));
    times_ns.push_back(time_ns);
  }
  TimedRig rig({.horizon = {12}, .counter = true}, 0, kHourNs, Training::kByJobs);
  rig.stream.Backfill({values, times_ns});
  EXPECT_EQ(FirstFall(rig), 6);
}

// An inverter's yield since midnight.
Timetable DailyYield() {
  return [](int64_t time_ns) {
    double yield = 0;
    for (int64_t at_ns = time_ns / kDayNs * kDayNs; at_ns <= time_ns; at_ns += kQuarterNs)
      yield += Sunlight(at_ns) / 4000 * (1 + 0.1 * Noise(at_ns / kQuarterNs));
    return yield;
  };
}

TEST(ScheduledReset, CountsNothingBetweenItAndTheFirstReadingOfTheMorning) {
  TimedRig rig({.horizon = {96}, .counter = true}, Day(0), kQuarterNs);
  rig.RunUntil(Day(6.5), [](int64_t time_ns) { return Sunlight(time_ns) > 0 ? DailyYield()(time_ns) : NAN; });
  const std::vector<double> values = rig.Predict().prediction.values;
  const size_t morning = 18 * 4 + 1;
  EXPECT_NEAR(values[morning], DailyYield()(Day(7.25) + kQuarterNs), 0.03);
  EXPECT_GT(values[morning + 2], values[morning]);
}

TEST(Counter, ThatStartsAtRestHasBandsOfItsOwnSize) {
  TimedRig rig({.counter = true}, Day(0), kQuarterNs);
  rig.RunUntil(Day(3.3), DailyYield());
  EXPECT_LT(rig.Predict().prediction.bands[0].upper.back(), 1.3 * DailyYield()(Day(3.9)));
}

TEST(ScheduledReset, OutlastsARebootAndEndsWhenMissed) {
  TimedRig rig({.horizon = {12}, .counter = true}, Day(0), kHourNs, Training::kByJobs);
  const Timetable meter = Meter(
      [](int64_t time_ns) { return std::min(time_ns, Day(6)) / kDayNs + (time_ns > Day(4.5) ? 100 : 0); },
      kHourNs);
  rig.RunUntil(Day(5) - 5 * kHourNs, meter);
  EXPECT_EQ(FirstFall(rig), 5);
  rig.RunUntil(Day(8) - 5 * kHourNs, meter);
  EXPECT_EQ(FirstFall(rig), 12);
}

}  // namespace
}  // namespace takens
