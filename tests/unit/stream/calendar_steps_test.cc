#include <gtest/gtest.h>

#include <chrono>

#include "unit/stream/timed_rig.h"

namespace takens {
namespace {

// Dates worked out without the code under test.
std::vector<int64_t> Dates(const std::function<std::chrono::sys_days(int)>& date_of,
                           int64_t time_of_day_ns = 0, const TimeZone& zone = {}) {
  std::vector<int64_t> times_ns(72);
  for (int i = 0; int64_t& time_ns : times_ns)
    time_ns = zone.Resolve(date_of(i++).time_since_epoch().count() * kDayNs + time_of_day_ns).earlier_ns;
  return times_ns;
}

std::vector<int64_t> Months(int count, int day, int64_t time_of_day_ns = 0, const TimeZone& zone = {}) {
  return Dates(
      [=](int i) -> std::chrono::sys_days {
        const auto month = std::chrono::year(2001) / std::chrono::January + std::chrono::months(i * count);
        return month / std::min(std::chrono::day(day), (month / std::chrono::last).day());
      },
      time_of_day_ns, zone);
}

std::vector<int64_t> Days(int count, int64_t time_of_day_ns, const TimeZone& zone) {
  return Dates(
      [=](int i) {
        return std::chrono::sys_days(std::chrono::year(2024) / 3 / 1) + std::chrono::days(i * count);
      },
      time_of_day_ns, zone);
}

std::vector<int64_t> TimesOf(const Forecast& forecast) {
  std::vector<int64_t> times_ns = forecast.times_ns;
  while (times_ns.size() < forecast.prediction.values.size())
    times_ns.push_back(*forecast.start_time_ns + std::ssize(times_ns) * *forecast.step_ns);
  EXPECT_EQ(times_ns[0], forecast.start_time_ns);
  return times_ns;
}

// From the 20th sample on, live with two of them lost, and after a backfill.
void ExpectRightDates(const std::vector<int64_t>& times_ns, const TimeZone& zone = {}) {
  const StreamSettings settings{.horizon = {12}, .civil = {zone}};
  TimedRig rig(settings, 0, 1, Training::kByJobs);
  for (size_t i = 0; i < 60; ++i) {
    if (i == 40 || i == 41) continue;
    rig.Add(NoisyWave(i), times_ns[i]);
    if (i < 20) continue;
    ASSERT_EQ(rig.stream.origin(), i + 1);
    ASSERT_EQ(TimesOf(rig.Predict()), std::vector(times_ns.begin() + i + 1, times_ns.begin() + i + 13))
        << "after " << FormatTime(times_ns[i]);
  }
  Forecast restored;
  rig.Restored().Predict(restored);
  EXPECT_EQ(restored, rig.Predict());

  Rig filled(settings, Training::kByJobs);
  EXPECT_EQ(filled.stream.Backfill({std::vector(60, 1.0), std::span(times_ns).first(60)}).kept, 60);
  EXPECT_EQ(filled.stream.origin(), 60);
  EXPECT_EQ(TimesOf(filled.Predict()), std::vector(times_ns.begin() + 60, times_ns.end()));
}

TEST(CalendarSteps, MonthsQuartersAndYearsKeepTheirDay) {
  for (const int count : {1, 2, 3, 6, 12}) {
    for (const int day : {1, 15, 31}) {
      SCOPED_TRACE(testing::Message() << count << " months, on day " << day);
      ExpectRightDates(Months(count, day));
    }
  }
}

TEST(CalendarSteps, LocalStampsKeepTheirHourAndOthersTheirs) {
  const TimeZone berlin = Zone("Europe/Berlin");
  ExpectRightDates(Months(1, 1, 0, berlin), berlin);
  ExpectRightDates(Months(1, 1), berlin);
  ExpectRightDates(Days(1, 0, berlin), berlin);
  ExpectRightDates(Days(1, 18 * kHourNs, berlin), berlin);
  ExpectRightDates(Days(7, 0, berlin), berlin);
  ExpectRightDates(Days(1, 0, {}), berlin);
}

TEST(CalendarSteps, ThirtyDaysAreNoMonth) { ExpectRightDates(Days(30, 0, {})); }

TEST(CalendarSteps, ADayGathersFromLocalMidnight) {
  const TimeZone zone = Zone("America/New_York");
  TimedRig rig({.horizon = {2}, .step_ns = kDayNs, .civil = {zone}}, At("2024-10-01", zone), kHourNs,
               Training::kByJobs);
  const Timetable date = [&](int64_t time_ns) { return LocalTime(zone, time_ns).day_of_month; };
  rig.RunUntil(At("2024-11-03 05:00", zone), date);
  EXPECT_EQ(TimesOf(rig.Predict()), std::vector({At("2024-11-03", zone), At("2024-11-04", zone)}));
  rig.RunUntil(At("2024-11-06 05:00", zone), date);
  const std::span<const double> days = rig.stream.history().values().last(4);
  EXPECT_EQ(std::vector(days.begin(), days.end()), std::vector<double>({2, 3, 4, 5}));
}

TEST(CalendarSteps, GatheredDaysKeepTheirDatesInAnotherZone) {
  for (const auto& [name, now] : {std::pair("Australia/Sydney", "2024-05-20 20:00"),
                                  {"America/Denver", "2024-05-20 03:00"},
                                  {"Europe/Berlin", "2024-05-20 12:00"}}) {
    StreamSettings settings{.horizon = {2}, .step_ns = kDayNs};
    TimedRig rig(settings, At("2024-05-01"), kHourNs, Training::kByJobs);
    rig.RunUntil(At(now), [](int64_t time_ns) { return LocalTime({}, time_ns).day_of_month; });
    settings.civil.zone = Zone(name);
    rig.stream.Configure(settings, rig.events);
    const std::span<const double> days = rig.stream.history().values();
    const int latest = LocalTime(settings.civil.zone, *rig.stream.status().last_time_ns).day_of_month;
    ASSERT_EQ(std::ssize(days), latest) << name;
    EXPECT_EQ(days[9], 10) << name;
  }
}

TEST(CalendarSteps, MonthsThatHadARoughStepKeepEveryReading) {
  Rig rig({.horizon = {2}, .step_ns = kMeanMonthNs - 5 * kMinuteNs}, Training::kByJobs);
  const CalendarStep months{.day_of_month = 1};
  std::vector<double> readings;
  for (int i = 0; i < 60; ++i) rig.Add(readings.emplace_back(Noise(i)), months.After(At("2015-01-01"), i));
  rig.stream.Configure({.horizon = {2}, .step_ns = kMeanMonthNs}, rig.events);
  EXPECT_EQ(rig.stream.LatestValues(rig.stream.history().size()), readings);
}

TEST(CalendarSteps, AQuarterGathersFromItsFirstDay) {
  TimedRig rig({.horizon = {2}, .step_ns = ParseDuration("3mo")}, At("2019-02-10"), kDayNs,
               Training::kByJobs);
  rig.RunUntil(At("2024-05-20"), [](int64_t time_ns) { return LocalTime({}, time_ns).month / 3; });
  EXPECT_EQ(TimesOf(rig.Predict()), std::vector({At("2024-04-01"), At("2024-07-01")}));
  EXPECT_EQ(rig.stream.history().values().back(), 54 * 4);
  EXPECT_EQ(FormatDuration(*rig.stream.status().step_ns), "3mo");
}

}  // namespace
}  // namespace takens
