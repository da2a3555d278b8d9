#include <gtest/gtest.h>

#include "unit/stream/timed_rig.h"

namespace takens {
namespace {

double Lowest(const Rig& rig) { return std::ranges::min(rig.Predict().prediction.bands.back().lower); }
double Highest(const Rig& rig) { return std::ranges::max(rig.Predict().prediction.bands.back().upper); }
double Saturating(int64_t step) { return std::min(90 + 20 * Wave(step) + 3 * Noise(step), 100.0); }

TEST(LearnedBounds, SolarPowerIsNeverNegative) {
  TimedRig rig({.horizon = {.duration_ns = kDayNs}}, Day(0), kQuarterNs);
  for (const double day : {2.0, 5.6, 9.9}) {
    rig.RunUntil(Day(day),
                 [](int64_t time_ns) { return Sunlight(time_ns) * (0.8 + 0.1 * Noise(time_ns / kDayNs)); });
    EXPECT_EQ(Lowest(rig), 0) << day;
  }
}

TEST(LearnedBounds, ACeilingHoldsUntilAReadingPassesIt) {
  Rig rig(Ridge());
  rig.Run(Saturating, 0, 600);
  EXPECT_EQ(Highest(rig), 100);
  EXPECT_LT(Lowest(rig), std::ranges::min(rig.Predict().prediction.values));
  rig.Add(102);
  EXPECT_GT(Highest(rig), 102);
}

TEST(LearnedBounds, ABoundLapsesOnceTheSignalStaysAway) {
  Rig rig(Ridge());
  rig.Run(Saturating, 0, 600);
  rig.Run([](int64_t step) { return 70 + 0.1 * (step - 600); }, 600, 895);
  EXPECT_GT(Highest(rig), 101);
}

TEST(LearnedBounds, ATrendInWholeUnitsHasNone) {
  Rig rig(Ridge());
  rig.Run([](int64_t step) { return std::round(0.05 * step + 0.3 * Noise(step)); }, 0, 600);
  EXPECT_GT(Highest(rig), 31);
}

TEST(LearnedBounds, HideNoAlarm) {
  Rig rig(Ridge({.alarm_above = 101}));
  rig.Run(Saturating, 0, 600);
  for (int step = 0; step < 60; ++step) {
    rig.Add(70 + 0.5 * step);
    EXPECT_TRUE(rig.alarm().state != AlarmState::kFiring || Highest(rig) != 100);
  }
  rig.Run([](int64_t) { return 103; }, 0, 2);
  EXPECT_EQ(rig.alarm().state, AlarmState::kFiring);
}

double Turned(double degrees) { return degrees - 360 * std::floor(degrees / 360); }
double NorthWind(int64_t time_ns) { return Turned(std::round(12 * Noise(time_ns / kMinuteNs))); }

void ExpectHeading(const Rig& rig, const Signal& truth, double most_off, double least = 0) {
  const Prediction prediction = rig.Predict().prediction;
  for (size_t lead = 0; lead < prediction.values.size(); ++lead) {
    const double value = prediction.values[lead];
    ASSERT_LT(std::abs(std::remainder(value - truth(lead), 360)), most_off) << lead;
    ASSERT_TRUE(value >= least && value < least + 360) << value;
    const Band& band = prediction.bands[0];
    ASSERT_TRUE(band.lower[lead] <= value && value <= band.upper[lead] &&
                band.upper[lead] - band.lower[lead] < 90);
  }
}

TEST(Wrap, ANorthWindStaysNorthWhetherOrNotItIsGathered) {
  for (const int64_t step_ns : {kMinuteNs, 10 * kMinuteNs}) {
    TimedRig rig({.step_ns = step_ns, .wrap = 360}, Day(0), kMinuteNs);
    rig.RunUntil(Day(0) + 300 * step_ns, NorthWind);
    ExpectHeading(rig, [](int64_t) { return 0; }, 10);
    EXPECT_EQ(rig.counters().glitches, 0);
    Forecast restored;
    rig.Restored().Predict(restored);
    EXPECT_EQ(restored, rig.Predict());
  }
}

TEST(Wrap, ARotorGoesOnTurningInItsOwnRange) {
  for (const double least : {0, -180}) {
    const Signal rotor = [=](int64_t step) { return least + Turned(23.0 * step + Noise(step)); };
    Rig rig({.wrap = 360});
    rig.Run(rotor, 0, 350);
    ExpectHeading(rig, [&](int64_t lead) { return rotor(350 + lead); }, 20, least);
    EXPECT_DOUBLE_EQ(*rig.stream.status().last_value, rotor(349));
  }
}

TEST(Wrap, HoldsForAResendABackfillACodeAndALateSetting) {
  TimedRig rig(Ridge(), Day(1), kMinuteNs);
  rig.RunUntil(Day(1.2), NorthWind);
  rig.stream.Configure(Ridge({.wrap = 360}), rig.events);
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  for (int64_t time_ns = Day(0.8); time_ns < Day(1); time_ns += kMinuteNs) {
    values.push_back(NorthWind(time_ns));
    times_ns.push_back(time_ns);
  }
  EXPECT_EQ(rig.stream.Backfill({values, times_ns}).kept, values.size());
  rig.next_ns = Day(1.1);
  rig.RunUntil(Day(1.3), [](int64_t time_ns) { return time_ns == Day(1.25) ? -9999 : NorthWind(time_ns); });
  EXPECT_EQ(rig.counters().clock_jumps, 0);
  EXPECT_EQ(rig.counters().missing_values, 1);
  const auto [low, high] = std::ranges::minmax(rig.stream.history().values());
  EXPECT_LT(high - low, 120);
  ExpectHeading(rig, [](int64_t) { return 0; }, 10);
}

TEST(Wrap, RefusesWhatMakesNoSenseOnACircle) {
  for (const StreamSettings& settings :
       std::vector<StreamSettings>{{.wrap = 0},
                                   {.counter = true, .wrap = 360},
                                   {.aggregate = Aggregate::kMax, .wrap = 360},
                                   {.min = 0, .wrap = 360}}) {
    EXPECT_THROW(Validate(settings), InvalidSettings);
  }
}

}  // namespace
}  // namespace takens
