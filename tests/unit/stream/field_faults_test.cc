#include <gmock/gmock.h>

#include "unit/stream/rig.h"

// Faults that users have met in other forecasters and pipelines, each under the default model.

namespace takens {
namespace {

using ::testing::Each;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

constexpr double kNoisyWaveError = 0.03;  // The noise alone gives 0.016.

TEST(FieldFaults, AConstantIsForecastAndThenASineIsLearned) {
  for (double constant : {3.25, 0.0}) {
    Rig rig({.alarm_above = 10});
    const Signal signal = [&](int64_t step) { return constant + (step < 500 ? 0 : Wave(step - 500)); };
    rig.Run(signal, 0, 500);
    EXPECT_THAT(rig.Predict().prediction.values, Each(constant));
    EXPECT_TRUE(IsFinite(rig.Predict()));
    EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
    EXPECT_TRUE(rig.events.empty());
    rig.Run(signal, 500, 1000);
    EXPECT_LT(rig.Error(signal, 1000), 0.02);
    EXPECT_EQ(rig.Slots(Slot::kObserved), 1000);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
  }
}

TEST(FieldFaults, AnOffsetOrAScaleCarriesOverToTheForecast) {
  for (auto [offset, scale] : {std::pair{0.0, 1.0}, {1e9, 1.0}, {0.0, 1e-20}, {0.0, 1e20}}) {
    Rig rig;
    const Signal signal = [&](int64_t step) { return offset + scale * Wave(step); };
    rig.Run(signal, 0, 500);
    EXPECT_LT(rig.Error(signal, 500) / scale, 1e-3) << offset << " " << scale;
    EXPECT_TRUE(rig.events.empty()) << rig.events[0].detail;
  }
}

TEST(FieldFaults, ARampGivesTheSameValuesAndExactTimesFromAnyEpoch) {
  std::vector<Forecast> forecasts;
  for (int64_t start_ns : {int64_t{0}, kTodayNs}) {
    Rig rig;
    for (int step = 0; step < 300; ++step) rig.Add(step, start_ns + step * kMillisecondNs);
    forecasts.push_back(rig.Predict());
    EXPECT_EQ(forecasts.back().start_time_ns, start_ns + 300 * kMillisecondNs);
    EXPECT_EQ(forecasts.back().step_ns, kMillisecondNs);
  }
  EXPECT_NEAR(forecasts[0].prediction.values[0], 300, 0.01);
  EXPECT_EQ(forecasts[0].prediction, forecasts[1].prediction);
}

TEST(FieldFaults, ValuesThatAreNotReadingsAreCountedAndDoNoHarm) {
  Rig rig({.missing_values = {-1.1, 0}});
  const std::array<double, 7> faults = {NAN, INFINITY, -INFINITY, 1e300, -1.1, -1.1F, 0};
  EXPECT_FALSE(rig.Add(NAN));
  rig.Run([&](int64_t step) { return step % 100 == 95 ? faults[step / 100] : NoisyWave(step); }, 1, 700);
  EXPECT_EQ(rig.stream.origin(), 700);
  EXPECT_EQ(rig.counters().missing_values, 8);
  EXPECT_LT(rig.Error(NoisyWave, 700), kNoisyWaveError);
  EXPECT_TRUE(rig.events.empty());
}

TEST(FieldFaults, AFewPointsGiveALongForecastThatStaysNearThem) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Rig rig({.horizon = {200}});
    rig.Run([&](int64_t step) { return 2 + 0.1 * Noise(step, seed); }, 0, 25);
    EXPECT_THAT(rig.Predict().prediction.values, Each(testing::DoubleNear(2, 0.35)));
    EXPECT_GT(rig.BandWidth(), 0.3);
    EXPECT_EQ(rig.Predict().state, StreamState::kWarmingUp);
    EXPECT_EQ(rig.stream.status().reason, "has 25 of the 232 readings it needs");
  }
}

TEST(FieldFaults, NoForecastOrBandPassesAPhysicalBound) {
  const Signal signals[] = {[](int64_t step) { return std::exp(-step / 30.0); },
                            [](int64_t step) { return std::max(NoisyWave(step), 0.0); }};
  for (const Signal& signal : signals) {
    Rig rig({.min = 0, .max = 1});
    for (int step = 0; step < 300; ++step) {
      rig.Add(signal(step));
      const Prediction prediction = rig.Predict().prediction;
      for (const auto& curve : {prediction.values, prediction.bands[1].lower, prediction.bands[1].upper}) {
        ASSERT_THAT(curve, Each(testing::AllOf(Ge(0), Le(1))));
      }
    }
  }
}

TEST(FieldFaults, ACounterGoesOnRisingFromItsLatestReading) {
  const Signal counters[] = {[](int64_t step) { return 7.0 * (step % 200); },
                             [](int64_t step) { return std::fmod(0x1p32 - 1400 + 7.0 * step, 0x1p32); },
                             [](int64_t step) { return std::fmod(7.0 * step, 256); },
                             [](int64_t step) { return 7.0 * step + (step >= 198 ? 1e6 : 0); },
                             [](int64_t step) { return step == 199 ? 0 : 7.0 * step; },
                             [](int64_t step) { return step == 199 ? 1e12 : 7.0 * step; },
                             [](int64_t step) { return step == 199 ? -9999 : 7.0 * step; },
                             [](int64_t step) { return step >= 150 && step < 200 ? NAN : 7.0 * step; }};
  for (const Signal& counter : counters) {
    Rig rig({.counter = true});
    rig.Run(counter, 0, 200);
    for (int step = 200; step < 240; ++step) {
      rig.Add(counter(step));
      const Signal rising = [&](int64_t later) { return counter(step) + 7.0 * (later - step); };
      ASSERT_LT(rig.Error(rising, step + 1), 1e-3) << "counter " << &counter - counters << ", step " << step;
    }
  }
}

TEST(FieldFaults, ACounterOfRareEventsRisesAtTheirMeanRate) {
  std::mt19937_64 random(1);
  Rig rig({.counter = true});
  double total = 0;
  for (int step = 0; step < 1500; ++step) rig.Add(total += random() % 4 == 0);
  EXPECT_NEAR(rig.Predict().prediction.values.back() - total, 8, 2);
}

TEST(FieldFaults, AGlitchIsAnAnomalyAndDoesNotHarmTheForecasts) {
  const std::vector<double> bursts[] = {{1e12},    {-9999},           {8},
                                        {-50, 60}, {1e12, -3e7, 5e9}, std::vector(10, -9999.0)};
  Rig rig;
  int64_t step = 500;
  rig.Run(NoisyWave, 0, step);
  for (const std::vector<double>& burst : bursts) {
    SCOPED_TRACE(burst[0]);
    rig.events.clear();
    for (double glitch : burst) {
      rig.Add(glitch);
      EXPECT_EQ(rig.Starts(EventKind::kAnomaly), 1);
      EXPECT_LT(rig.Error(NoisyWave, ++step), kNoisyWaveError);
    }
    for (const int64_t end = step + 60; step < end; ++step) {
      rig.Add(NoisyWave(step));
      ASSERT_LT(rig.Error(NoisyWave, step + 1), kNoisyWaveError);
    }
    EXPECT_EQ(rig.events.size(), 2);
    EXPECT_EQ(rig.events[0].value, burst[0]);
    EXPECT_LT(rig.BandWidth(), 0.2);
  }
  EXPECT_EQ(rig.counters().glitches, 18);
}

TEST(FieldFaults, AGlitchDoesNotHideInAGatheredSlot) {
  Rig rig({.step_ns = 3 * kMinuteNs}, Training::kByJobs);
  rig.RunTimed([](int64_t second) { return second == 50'000 ? -9999 : 50 + 20 * Wave(second, 20'000); }, 0,
               60'000);
  EXPECT_THAT(rig.stream.history().values(), Each(Ge(30)));
  EXPECT_EQ(rig.Slots(Slot::kObserved), rig.stream.origin());
  ASSERT_EQ(rig.Starts(EventKind::kAnomaly), 1);
  EXPECT_EQ(rig.events[0].value, -9999);
}

TEST(FieldFaults, AGlitchAmongTheFirstReadingsIsWeededOut) {
  for (int position : {0, 1, 5, 12}) {
    Rig rig;
    rig.Run([&](int64_t step) { return step == position ? -9999 : NoisyWave(step); }, 0, 300);
    EXPECT_EQ(rig.counters().glitches, 1);
    EXPECT_LT(rig.Error(NoisyWave, 300), 2 * kNoisyWaveError);
  }
}

TEST(FieldFaults, SpikesThatKeepComingArePartOfTheSignal) {
  for (double noise : {0.0, 0.01}) {
    Rig rig({}, Training::kByJobs);
    const Signal pulses = [&](int64_t step) { return (step % 300 == 299 ? 5 : 0) + noise * Noise(step); };
    rig.Run(pulses, 0, 1200);
    EXPECT_EQ(rig.Slots(Slot::kObserved), 1200);
    EXPECT_EQ(rig.stream.history().values()[299], pulses(299));
  }
}

TEST(FieldFaults, ATrueStepIsFollowedWithinAFewSteps) {
  for (double rise : {3.0, 100.0, -1e6}) {
    SCOPED_TRACE(rise);
    Rig rig;
    const Signal signal = [&](int64_t step) { return NoisyWave(step) + (step >= 600 ? rise : 0); };
    rig.Run(signal, 0, 600);
    const double calm_width = rig.BandWidth();
    rig.Run(signal, 600, 605);
    EXPECT_NEAR(rig.Predict().prediction.values[0], signal(605), 0.2 * std::abs(rise));
    EXPECT_EQ(rig.Slots(Slot::kObserved), 605);
    rig.Run(signal, 605, 620);
    EXPECT_GT(rig.BandWidth(), 2 * calm_width);
    rig.Run(signal, 620, 1400);
    EXPECT_LT(rig.Error(signal, 1400), 2 * kNoisyWaveError);
    EXPECT_LT(rig.BandWidth(), 3 * calm_width);
    EXPECT_EQ(rig.Starts(EventKind::kChange), 1);
    EXPECT_EQ(rig.Ends(EventKind::kChange), 1);
  }
}

TEST(FieldFaults, NewDynamicsAreAnnouncedAndLearned) {
  Rig rig;
  const Signal signal = [](int64_t step) {
    return Wave(step, step < 800 ? 47.3 : 11.7) + 0.02 * Noise(step);
  };
  rig.Run(signal, 0, 830);
  EXPECT_TRUE(rig.Predict().changing);
  rig.Run(signal, 830, 1500);
  EXPECT_LT(rig.Error(signal, 1500), 2 * kNoisyWaveError);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 1500);
  EXPECT_EQ(rig.Starts(EventKind::kChange), 1);
  EXPECT_EQ(rig.Ends(EventKind::kChange), 1);
}

TEST(FieldFaults, GapsKeepTheTimesThePhaseAndTheModels) {
  Rig rig;
  rig.RunTimed(NoisyWave, 0, 700);
  rig.RunTimed(NoisyWave, 703, 704);
  EXPECT_EQ(rig.Predict().start_time_ns, Second(704));
  EXPECT_LT(rig.Error(NoisyWave, 704), kNoisyWaveError);
  EXPECT_EQ(rig.Slots(Slot::kFilled), 3);

  rig.RunTimed(NoisyWave, 1704, 1804);
  EXPECT_EQ(rig.Predict().origin, 1804);
  EXPECT_EQ(rig.Predict().start_time_ns, Second(1804));
  EXPECT_EQ(rig.Predict().state, StreamState::kReady);
  EXPECT_LT(rig.Error(NoisyWave, 1804), kNoisyWaveError);
  EXPECT_EQ(rig.Slots(Slot::kMissing), 1000 - 16);
  EXPECT_EQ(rig.Starts(EventKind::kAnomaly) + rig.Starts(EventKind::kChange), 0);
}

TEST(FieldFaults, TheSignalIsForecastAgainSoonAfterAChangeOfRate) {
  for (double interval : {0.5, 2.0}) {
    Rig rig;
    rig.RunTimed(NoisyWave, 0, 800);
    const Signal signal = [&](int64_t i) {
      return Wave(800 / interval + i, 47.3 / interval) + 0.02 * Noise(i);
    };
    for (int i = 0; i < 400; ++i) rig.Add(signal(i), Second(800 + i * interval));
    EXPECT_LT(rig.Error(signal, 400), 2 * kNoisyWaveError) << interval;
  }
}

TEST(FieldFaults, AnomaliesEndWithinTwoDaysOfADailyPatternShifting) {
  for (int per_hour : {1, 4}) {
    const int day = 24 * per_hour;
    const Signal office = [&](int64_t step) {
      const int64_t hour = (step / per_hour + (step >= 21 * day ? 1 : 0)) % 24;
      return (hour >= 8 && hour < 18 ? 10 : 2) + 0.2 * Noise(step);
    };
    Rig rig;
    rig.Run(office, 0, 23 * day);
    EXPECT_GT(rig.Starts(EventKind::kAnomaly), 0);
    EXPECT_FALSE(rig.Predict().anomaly);
    rig.events.clear();
    rig.Run(office, 23 * day, 31 * day);
    EXPECT_EQ(rig.Starts(EventKind::kAnomaly), 0) << per_hour;
  }
}

TEST(FieldFaults, MostlyEmptySlotsGiveAForecastAndAReason) {
  std::mt19937_64 random(3);
  Rig rig;
  int64_t step = 0;
  const auto run = [&](int64_t end) {
    for (; step < end; ++step) {
      if (random() % 5 == 0 || step + 1 == end) rig.Add(NoisyWave(step), Second(step));
    }
  };
  run(150);
  EXPECT_THAT(rig.stream.status().reason, HasSubstr("of the 64 readings it needs"));
  EXPECT_NEAR(rig.stream.status().progress, 0.5, 0.25);
  run(3000);
  EXPECT_EQ(rig.Predict().state, StreamState::kReady);
  EXPECT_LT(rig.Error(NoisyWave, 3000), 0.2);
  EXPECT_THAT(rig.stream.status().reason, testing::ContainsRegex("only [12].% of its slots hold a reading"));
}

TEST(FieldFaults, AFastSensorWithADailyCycleNeedsOnlyItsHorizon) {
  Rig rig({.horizon = {.duration_ns = 6 * kHourNs}});
  const auto tank = [](int64_t second) { return 50 + 20 * Wave(second, 86'400); };
  constexpr int64_t kSeconds = 4 * 86'400;
  rig.RunTimed([&](int64_t second) { return tank(second) + Noise(second); }, 0, kSeconds + 1);
  EXPECT_EQ(rig.Predict().step_ns, 3 * kMinuteNs);
  EXPECT_EQ(rig.Predict().prediction.values.size(), 120);
  EXPECT_LT(rig.Error([&](int64_t lead) { return tank(kSeconds + 180 * lead + 90); }, 0), 0.5);
}

}  // namespace
}  // namespace takens
