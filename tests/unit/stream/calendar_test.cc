#include <gmock/gmock.h>

#include "unit/stream/timed_rig.h"

namespace takens {
namespace {

using testing::HasSubstr;
using testing::Not;

StreamSettings DayAhead(const TimeZone& zone = {}) {
  return {.horizon = {.duration_ns = kDayNs}, .civil = {zone}};
}

TEST(Calendar, KnowsTheThirdDayOfANewSensor) {
  for (const int64_t step_ns : {kQuarterNs, 20 * kMinuteNs, kHourNs}) {
    for (const double start : {0.0, 0.625}) {
      TimedRig rig(DayAhead(), Day(start), step_ns);
      rig.RunUntil(Day(start + 2) + 4 * kHourNs, Office(), 2);
      EXPECT_LT(rig.WorstError(Office()), 15) << step_ns << " from " << start;
    }
  }
}

TEST(Calendar, FollowsDaylightSavingBothWays) {
  for (const auto& [name, monday] : {std::pair("Europe/Berlin", "2024-10-28"),
                                     {"America/Chicago", "2024-03-11"},
                                     {"Australia/Sydney", "2024-04-08"}}) {
    const TimeZone zone = Zone(name);
    TimedRig rig({.horizon = {48}, .civil = {zone}}, At(monday, zone) - 24 * kDayNs, kHourNs);
    rig.RunUntil(At(monday, zone) - 28 * kHourNs, Office(zone), 1);
    EXPECT_LT(rig.WorstError(Office(zone)), 15) << name << ", across the change";
    rig.RunUntil(At(monday, zone) + 4 * kHourNs, Office(zone), 1);
    EXPECT_LT(rig.WorstError(Office(zone)), 15) << name;
    EXPECT_EQ(rig.stream.status().timezone, name);
  }
}

TEST(Calendar, SuggestsAZoneWhenTheDayShiftsAndThenFollowsIt) {
  const TimeZone berlin = Zone("Europe/Berlin");
  TimedRig rig(DayAhead(), At("2024-03-04"), kHourNs);
  rig.RunUntil(At("2024-03-31"), Office(berlin), 2);
  EXPECT_EQ(rig.stream.status().timezone, "UTC");
  EXPECT_EQ(rig.stream.status().reason, "");
  rig.RunUntil(At("2024-04-09"), Office(berlin), 2);
  EXPECT_THAT(rig.stream.status().reason, HasSubstr("--timezone"));
  EXPECT_LT(rig.WorstError(Office(berlin)), 20);

  rig.stream.Configure(DayAhead(berlin), rig.events);
  rig.RunUntil(At("2024-04-10"), Office(berlin), 2);
  EXPECT_THAT(rig.stream.status().reason, Not(HasSubstr("--timezone")));
  EXPECT_LT(rig.WorstError(Office(berlin)), 15);
}

TEST(Calendar, TheSunIgnoresDaylightSaving) {
  TimedRig rig(DayAhead(Zone("Europe/Berlin")), At("2024-03-10"), kHourNs);
  for (const char* date : {"2024-03-30 20:00", "2024-04-01", "2024-04-04"}) {
    rig.RunUntil(At(date), Sunlight, 20);
    EXPECT_LT(rig.WorstError(Sunlight), 150) << date;
  }
  EXPECT_EQ(rig.stream.status().reason, "");
}

TEST(Calendar, LeavesATideAlone) {
  const Timetable tide = [](int64_t time_ns) {
    return Wave(time_ns / kHourNs, 12.42) + 0.4 * Wave(time_ns / kHourNs, 12);
  };
  TimedRig rig(DayAhead(), At("2024-03-01"), kHourNs);
  for (int days = 20; days < 40; ++days) {
    rig.RunUntil(At("2024-03-01") + days * kDayNs, tide, 0.01);
    EXPECT_LT(rig.WorstError(tide), 0.06) << days;
  }
  EXPECT_EQ(rig.stream.status().reason, "");
}

TEST(Calendar, HasNoWeightWhereOtherModelsAreFarMoreExact) {
  const Timetable pump = [](int64_t time_ns) {
    return 10 * Wave(time_ns / kHourNs, 24) + (time_ns / kHourNs % 13 == 0 ? 20 : 0);
  };
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(20), pump, 0.2);
  for (const Accuracy::Share& share : rig.stream.status().accuracy.models) EXPECT_NE(share.model, "calendar");
  EXPECT_LT(rig.WorstError(pump), 1);
}

TEST(Calendar, IsNotMisledByOneOddDay) {
  for (const auto& [odd_day, odd_value] : {std::pair(7, 20.0), {21, 20.0}, {17, 200.0}}) {
    TimedRig rig(DayAhead(), Day(0), kHourNs);
    const Timetable with_odd_day = [&](int64_t time_ns) {
      return time_ns >= Day(odd_day) && time_ns < Day(odd_day + 1) && Office()(time_ns) > 20
                 ? odd_value
                 : Office()(time_ns);
    };
    for (const int later : {1, 7}) {
      rig.RunUntil(Day(odd_day + later), with_odd_day, 2);
      EXPECT_LT(rig.WorstError(Office()), 12) << later << " days after day " << odd_day;
    }
  }
}

TEST(Calendar, AListedHolidayIsADayOffAndTheListMayChange) {
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(23), Office(), 2);
  StreamSettings settings = DayAhead();
  settings.civil.holidays = {LocalTime({}, Day(23)).date};
  rig.stream.Configure(settings, rig.events);
  const Timetable closed = [](int64_t) { return 20; };
  EXPECT_LT(rig.WorstError(closed), 12);
  rig.RunUntil(Day(24), closed, 2);
  EXPECT_LT(rig.WorstError(Office()), 12);
}

TEST(Calendar, TheFirstListedHolidayOfADailySeriesIsADayOff) {
  TimedRig rig({.horizon = {7}, .civil = {.holidays = {LocalTime({}, Day(72)).date}}}, Day(0.5), kDayNs);
  rig.RunUntil(Day(70), Office(), 2);
  EXPECT_LT(rig.WorstError([](int64_t time_ns) { return time_ns == Day(72.5) ? 20 : Office()(time_ns); }),
            12);
}

TEST(Calendar, FollowsANewTimetableInThreeWorkingDays) {
  const Timetable later = Office(Zone("-04:00"));
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(35), Office(), 2);
  for (const int day : {38, 39, 42}) {
    rig.RunUntil(Day(day) + kHourNs, later, 2);
    EXPECT_LT(rig.WorstError(later), 20) << day;
  }
}

TEST(Calendar, ANewLevelHoldsAtTheWeekendToo) {
  const Timetable higher = [](int64_t time_ns) { return Office()(time_ns) + 150; };
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(35), Office(), 2);
  rig.RunUntil(Day(40) + kHourNs, higher, 2);
  EXPECT_GT(std::ranges::min(rig.Predict().prediction.values), 140);
}

TEST(Calendar, ServesAfterABatchOfWhichNothingWasForecast) {
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  for (int64_t time_ns = Day(0); time_ns < Day(9.3125); time_ns += kMinuteNs) {
    values.push_back(Office()(time_ns) + 2 * Noise(time_ns / kMinuteNs));
    times_ns.push_back(time_ns);
  }
  TimedRig rig({.horizon = {60}, .history = {256}}, Day(9.3125), kMinuteNs, Training::kByJobs);
  rig.stream.Add({values, times_ns}, rig.events);
  rig.RunJobs();
  EXPECT_LT(rig.WorstError(Office()), 12);
}

TEST(Calendar, LearnsWhichDaysAreTheWeekend) {
  const Timetable office = Office({}, /*first_day_off=*/4);
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  for (int day = 21; day < 28; ++day) {
    rig.RunUntil(Day(day), office, 2);
    EXPECT_LT(rig.WorstError(office), 15) << day;
  }
}

TEST(Calendar, RemembersAWeekThatTheHistoryHasLost) {
  TimedRig rig({.horizon = {24}, .history = {256}}, Day(0), 5 * kMinuteNs);
  for (const int day : {19, 21}) {
    rig.RunUntil(Day(day) + 7 * kHourNs, Office(), 2);
    EXPECT_LT(rig.WorstError(Office()), 15) << day;
  }
}

TEST(Calendar, LearnsFromABackfill) {
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  for (int64_t time_ns = Day(0); time_ns < Day(26); time_ns += kHourNs) {
    values.push_back(Office()(time_ns) + 2 * Noise(time_ns / kHourNs));
    times_ns.push_back(time_ns);
  }
  TimedRig rig(DayAhead(), Day(26), kHourNs, Training::kByJobs);
  rig.stream.Backfill({values, times_ns});
  rig.RunJobs();
  EXPECT_LT(rig.WorstError(Office()), 12);
}

TEST(Calendar, ADepartureFadesWithTheLead) {
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(22.375), Office(), 1);
  rig.RunUntil(Day(22.625), [](int64_t time_ns) { return Office()(time_ns) + 30; }, 1);
  const std::vector<double> values = rig.Predict().prediction.values;
  EXPECT_GT(values.front(), 115);
  EXPECT_LT(values.back(), 115);
}

TEST(Calendar, BandsAreNarrowAtNightAndWideAtNoon) {
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  rig.RunUntil(Day(30.5), [](int64_t time_ns) {
    return 100 + 5 * Noise(time_ns / kHourNs) +
           Sunlight(time_ns) * (0.7 + 0.15 * Noise(time_ns / kHourNs, 1));
  });
  const Band band = rig.Predict().prediction.bands[0];
  EXPECT_LT(4 * (band.upper[12] - band.lower[12]), band.upper[23] - band.lower[23]);
}

TEST(Calendar, BandsCoverAsMuchAtNoonAsAtNightWhenOnlyTheNoiseKnowsTheHour) {
  const Timetable noise = [](int64_t time_ns) {
    return 50 + (1 + Sunlight(time_ns) / 400) * Noise(time_ns / kHourNs);
  };
  TimedRig rig(DayAhead(), Day(0), kHourNs);
  std::array<double, 24> covered = {};
  constexpr int kOrigins = 24 * 24;
  for (int origin = 0; origin < kOrigins; ++origin) {
    rig.RunUntil(Day(20) + 5 * origin * kHourNs, noise);
    const Band band = rig.Predict().prediction.bands[0];
    for (int lead = 0; lead < 24; ++lead) {
      const double outcome = noise(rig.next_ns + lead * kHourNs);
      covered[(5 * origin + lead) % 24] += band.lower[lead] <= outcome && outcome <= band.upper[lead] ? 1 : 0;
    }
  }
  for (const int hour : {1, 4, 11, 18})
    EXPECT_NEAR((covered[hour] + covered[hour + 1] + covered[hour + 2]) / (3 * kOrigins), 0.8, 0.08) << hour;
}

TEST(Calendar, BandsKnowTheHourOnTheFirstWeekend) {
  const auto is_busy = [](int64_t time_ns) { return HourOf(time_ns) >= 8 && HourOf(time_ns) < 18; };
  constexpr int64_t kStepNs = 15 * kMinuteNs;
  const Timetable noise = [&](int64_t time_ns) {
    return (is_busy(time_ns) ? 1 : 0.1) * Noise(time_ns / kStepNs);
  };
  TimedRig rig({}, Day(0), kStepNs);
  std::array<double, 2> covered = {};
  std::array<double, 2> outcomes = {};
  for (int64_t origin_ns = Day(5); origin_ns < Day(6.7); origin_ns += 3 * kStepNs) {
    rig.RunUntil(origin_ns, noise);
    const Band band = rig.Predict().prediction.bands[0];
    for (size_t lead = 0; lead < band.lower.size(); ++lead) {
      const int64_t time_ns = rig.next_ns + static_cast<int64_t>(lead) * kStepNs;
      const size_t busy = is_busy(time_ns) ? 1 : 0;
      ++outcomes[busy];
      covered[busy] += band.lower[lead] <= noise(time_ns) && noise(time_ns) <= band.upper[lead] ? 1 : 0;
    }
  }
  for (const size_t busy : {0, 1}) EXPECT_NEAR(covered[busy] / outcomes[busy], 0.8, 0.12) << busy;
}

TEST(Calendar, ARestoreContinuesExactly) {
  const TimeZone berlin = Zone("Europe/Berlin");
  TimedRig rig({.horizon = {24}, .history = {96}, .civil = {berlin, {LocalTime({}, At("2024-04-01")).date}}},
               At("2024-03-25 15:00"), kHourNs);
  for (int i = 0; i < 12; ++i) {
    TimedRig twin({}, rig.next_ns, kHourNs);
    twin.stream = rig.Restored();
    const int64_t end_ns = rig.next_ns + 19 * kHourNs;
    rig.RunUntil(end_ns, Office(berlin), 2);
    twin.RunUntil(end_ns, Office(berlin), 2);
    ASSERT_EQ(twin.Predict(), rig.Predict()) << i;
    ASSERT_EQ(twin.stream.SaveModels(), rig.stream.SaveModels()) << i;
  }
}

TEST(Calendar, AStreamWithoutTimesHasNone) {
  Rig rig;
  rig.Run(NoisyWave, 0, 100);
  EXPECT_EQ(rig.stream.status().timezone, "");
  for (const Accuracy::Share& share : rig.stream.status().accuracy.models) EXPECT_NE(share.model, "calendar");
}

}  // namespace
}  // namespace takens
