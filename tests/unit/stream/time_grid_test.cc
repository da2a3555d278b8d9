#include <gmock/gmock.h>

#include "unit/stream/rig.h"

// Each sample's value is its step, so a slot that holds anything else is out of place.

namespace takens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

double StepNumber(int64_t step) { return static_cast<double>(step); }

Rig Untrained(StreamSettings settings = {}) { return Rig(std::move(settings), Training::kByJobs); }

void ExpectReadingsInTheirSlots(const Rig& rig) {
  const History& history = rig.stream.history();
  for (size_t i = 0; i < history.size(); ++i) {
    if (history.slots()[i] != Slot::kObserved) continue;
    ASSERT_EQ(history.values()[i], history.first() + i);
  }
}

TEST(TimeGrid, ExactStampsGiveExactTimesAtAnyStepAndEpoch) {
  for (int64_t step_ns : {int64_t{1}, int64_t{22'676}, kMillisecondNs, 7 * kSecondNs, kDayNs, 365 * kDayNs}) {
    for (int64_t start_ns : {int64_t{0}, kTodayNs + 1, -kTodayNs}) {
      Rig rig = Untrained();
      for (int step = 0; step < 100; ++step) EXPECT_EQ(rig.Add(step, start_ns + step * step_ns), step >= 4);
      EXPECT_EQ(rig.Predict().origin, 100);
      EXPECT_EQ(rig.Predict().step_ns, step_ns);
      EXPECT_EQ(rig.Predict().start_time_ns, start_ns + 100 * step_ns);
    }
  }
}

TEST(TimeGrid, JitterAndDriftInventNoGapsOrRepeats) {
  enum Jitter { kUniform, kGaussian, kAddingUp, kRoundedStamps };
  for (uint64_t seed = 0; seed < 24; ++seed) {
    for (Jitter jitter : {kUniform, kGaussian, kAddingUp, kRoundedStamps}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", jitter " << jitter);
      std::mt19937_64 random(seed);
      std::uniform_real_distribution<double> uniform(-0.2, 0.2);
      const double rate = std::array{1.0, 1.01, 0.99}[seed % 3];
      Rig rig = Untrained(seed % 2 == 0 ? StreamSettings{} : StreamSettings{.step_ns = kSecondNs});
      double offset = 0;
      for (int step = 0; step < 2000; ++step) {
        if (jitter == kAddingUp) offset += uniform(random);
        double second = step * rate + offset + (jitter == kUniform ? uniform(random) : 0);
        if (jitter == kGaussian) second += 0.12 * Noise(step, seed);
        if (jitter == kRoundedStamps) second = std::round(second * 4) / 4;
        const bool due = rig.Add(step, Second(second));
        ASSERT_TRUE(due || step < 15) << step;
      }
      EXPECT_EQ(rig.counters(), StreamCounters{.samples = 2000});
      EXPECT_EQ(rig.stream.origin(), 2000);
      const bool smooth = jitter == kUniform || jitter == kGaussian;
      EXPECT_NEAR(*rig.Predict().start_time_ns - Second(2000 * rate + offset), 0,
                  (smooth ? 0.05 : 0.2) * kSecondNs);
      if (!smooth || seed % 2 == 1) continue;
      EXPECT_NEAR(*rig.Predict().step_ns, rate * kSecondNs, 0.001 * kSecondNs);
    }
  }
}

TEST(TimeGrid, RepeatsSwapsLossesAndStraysLeaveEveryReadingInItsSlot) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto stamp = [&](int step) {
      return Second(step + (seed % 2) * 0.15 * std::tanh(Noise(step, seed)));
    };
    Rig rig = Untrained();
    StreamCounters want;
    int lost = 0;
    int step = 0;
    for (; step < 20; ++step) rig.Add(step, stamp(step));
    while (step < 600) {
      const int fault = static_cast<int>(random() % 40);
      if (fault == 0) {
        rig.Add(step - 2, stamp(step - 2));
        ++want.duplicates;
      } else if (fault == 1) {
        for (int swapped : {step + 1, step}) rig.Add(swapped, stamp(swapped));
        step += 2;
        ++want.late;
      } else if (fault == 2) {
        const int gap = static_cast<int>(random() % (random() % 4 == 0 ? 400 : 10));
        step += gap;
        lost += gap;
      } else if (fault == 3) {
        rig.Add(-1,
                std::array{Second(step + 3600), Second(3e7), int64_t{0}, INT64_MAX, INT64_MIN}[random() % 5]);
        ++want.stray_times;
      }
      for (int end = step + 3; step < end; ++step) rig.Add(step, stamp(step));
    }
    ExpectReadingsInTheirSlots(rig);
    EXPECT_EQ(rig.stream.origin(), step);
    EXPECT_EQ(rig.Slots(Slot::kObserved), step - lost);
    const StreamCounters got = rig.counters();
    EXPECT_EQ(std::tie(got.duplicates, got.late, got.stray_times, got.clock_jumps, got.rate_changes),
              std::tie(want.duplicates, want.late, want.stray_times, want.clock_jumps, want.rate_changes));
  }
}

TEST(TimeGrid, AStrayStampAmongTheFirstBlocksNothing) {
  for (int position = 0; position < 6; ++position) {
    for (int64_t stray_ns : {Second(3e7 + 0.3), Second(1000.25), int64_t{0}}) {
      Rig rig = Untrained();
      rig.RunTimed(StepNumber, 0, position);
      rig.Add(-1, stray_ns);
      rig.RunTimed(StepNumber, position, 40);
      EXPECT_EQ(rig.counters(), (StreamCounters{.samples = 41, .stray_times = 1})) << position;
      EXPECT_EQ(rig.Predict().start_time_ns, Second(40));
      ExpectReadingsInTheirSlots(rig);
    }
  }
}

TEST(TimeGrid, AFirstMessageWithOneStampKeepsAllItsReadings) {
  Rig rig = Untrained();
  for (int step = 0; step < 20; ++step) rig.Add(step, Second(19));
  rig.RunTimed(StepNumber, 20, 200);
  EXPECT_EQ(rig.counters(), StreamCounters{.samples = 200});
  EXPECT_EQ(rig.Slots(Slot::kObserved), 200);
  ExpectReadingsInTheirSlots(rig);
}

TEST(TimeGrid, ABacklogFillsItsGapAndAResendChangesNothing) {
  Rig rig = Untrained();
  for (auto [first, end] : {std::pair{0, 100}, {400, 410}, {100, 400}, {0, 410}, {410, 411}}) {
    rig.RunTimed(StepNumber, first, end);
  }
  EXPECT_EQ(rig.Slots(Slot::kObserved), 411);
  EXPECT_EQ(rig.counters().late, 300);
  EXPECT_EQ(rig.counters().duplicates, 410);
  ExpectReadingsInTheirSlots(rig);
}

TEST(TimeGrid, ABacklogThatLacksItsStartMovesNoReading) {
  for (const int lacking : {50, 100}) {
    Rig rig = Untrained();
    for (auto [first, end] : {std::pair{0, 300}, {600, 650}, {300 + lacking, 600}, {650, 700}})
      rig.RunTimed(StepNumber, first, end);
    EXPECT_EQ(rig.Slots(Slot::kObserved), 700 - lacking);
    ExpectReadingsInTheirSlots(rig);
  }
}

TEST(TimeGrid, BatchesThatComeNewestFirstKeepTheirOrder) {
  Rig rig = Untrained();
  for (int i = 0; i < 600; ++i) {
    const int step = i + 19 - 2 * (i % 20);
    rig.Add(step, Second(step));
  }
  rig.RunTimed(StepNumber, 600, 601);
  const std::span<const double> latest = rig.stream.history().values().last(500);
  EXPECT_EQ(latest.front(), 101);
  EXPECT_TRUE(std::ranges::is_sorted(latest));
}

// Under these, the history holds aggregates or increments instead of the samples.
std::vector<StreamSettings> SettingsThatHideSamples() {
  return {{.step_ns = 10 * kSecondNs},
          {.step_ns = 30 * kSecondNs, .aggregate = Aggregate::kMax},
          {.counter = true},
          {.step_ns = 10 * kSecondNs, .counter = true}};
}

double Rising(int64_t step) { return static_cast<double>(step) + 0.4 * std::sin(step); }

TEST(TimeGrid, AResendChangesNothingInGatheredSlotsOrACounter) {
  for (const StreamSettings& settings : SettingsThatHideSamples()) {
    Rig once = Untrained(settings);
    once.RunTimed(Rising, 0, 1000);
    Rig twice = Untrained(settings);
    for (auto [first, end] : {std::pair{0, 900}, {0, 900}, {896, 898}, {333, 1000}})
      twice.RunTimed(Rising, first, end);
    EXPECT_EQ(twice.counters().clock_jumps + twice.counters().stray_times, 0);
    EXPECT_EQ(twice.stream.origin(), once.stream.origin());
    const auto slots = [](const Rig& rig) {
      return std::vector(rig.stream.history().values().begin(), rig.stream.history().values().end());
    };
    EXPECT_EQ(slots(twice), slots(once));
  }
}

TEST(TimeGrid, AResendOfUnevenOrCrowdedSamplesIsNoClockJump) {
  for (const bool crowded : {false, true}) {
    Rig rig = Untrained();
    const auto send = [&] {
      std::mt19937_64 random(1);
      double second = 0;
      for (int i = 0; i < 2000; ++i) {
        second += crowded ? i % 5 == 0 : std::exponential_distribution()(random);
        rig.Add(NoisyWave(i), Second(second));
      }
      return rig.stream.origin();
    };
    const uint64_t origin = send();
    EXPECT_EQ(send(), origin);
    EXPECT_EQ(rig.counters().clock_jumps, 0);
  }
}

TEST(TimeGrid, AClockSetBackIsNotTakenForAResend) {
  for (const StreamSettings& settings : SettingsThatHideSamples()) {
    for (const bool live : {false, true}) {
      Rig rig = Untrained(settings);
      for (int i = 0; i < (live ? 904 : 1000); ++i) {
        if (live) rig.arrival_ns = Second(i);
        rig.Add(i, Second(i < 900 ? i : i - 600));
      }
      EXPECT_EQ(rig.counters().clock_jumps, 1);
      EXPECT_EQ(rig.counters().duplicates + rig.counters().stray_times, 0);
    }
  }
}

TEST(TimeGrid, ABacklogOfGatheredSamplesIsNoClockJump) {
  Rig rig = Untrained({.step_ns = 10 * kSecondNs});
  for (auto [first, end] : {std::pair{0, 300}, {600, 700}, {300, 600}, {700, 711}}) {
    rig.RunTimed(Rising, first, end);
  }
  EXPECT_EQ(rig.counters().clock_jumps, 0);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 71);
}

TEST(TimeGrid, AClockThatJumpsLosesNoReadingAndSaysSo) {
  const struct {
    int64_t start_ns;
    int64_t restart_ns;
    const char* says;
  } jumps[] = {{0, 0, "back"},
               {kTodayNs, 0, "back"},
               {kTodayNs, Second(150), "back"},
               {kTodayNs, Second(-3600), "back"},
               {0, kTodayNs, "ahead"}};
  for (const auto& jump : jumps) {
    Rig rig = Untrained();
    for (int i = 0; i < 200; ++i) rig.Add(i, jump.start_ns + i * kSecondNs);
    for (int i = 0; i < 50; ++i) rig.Add(200 + i, jump.restart_ns + i * kSecondNs);
    EXPECT_EQ(rig.Slots(Slot::kObserved), 250);
    EXPECT_EQ(rig.Predict().start_time_ns, jump.restart_ns + 50 * kSecondNs);
    EXPECT_EQ(rig.Starts(EventKind::kClockJump), 1);
    EXPECT_THAT(rig.stream.status().notice, HasSubstr(jump.says));
  }
}

TEST(TimeGrid, TheWallClockVouchesForAGapAndExposesAFalseOne) {
  Rig rig = Untrained();
  const auto add = [&](int arrival, int stamp) {
    rig.arrival_ns = Second(arrival);
    return rig.Add(arrival, Second(stamp));
  };
  for (int step = 0; step < 100; ++step) add(step, step);
  EXPECT_TRUE(add(1000, 1000));
  for (int step = 1001; step < 1006; ++step) add(step, step + 3600);
  for (int step = 1006; step < 1040; ++step) add(step, step);
  EXPECT_EQ(rig.Predict().start_time_ns, Second(1040));
}

TEST(TimeGrid, FollowsALastingChangeOfRateButNotAShortBurst) {
  for (double interval : {0.1, 0.5, 0.8, 1.25, 2.0, 10.0, 60.0}) {
    SCOPED_TRACE(interval);
    Rig rig = Untrained();
    rig.RunTimed(StepNumber, 0, 500);
    for (int i = 0; i < 20; ++i) rig.Add(500 + i / 10.0, Second(500 + i / 10.0));
    rig.RunTimed(StepNumber, 502, 3000);
    EXPECT_EQ(rig.Starts(EventKind::kRateChange), 0);

    for (int i = 0; i < 100; ++i) rig.Add(3000 + i * interval, Second(3000 + i * interval));
    EXPECT_EQ(rig.Starts(EventKind::kRateChange), 1);
    EXPECT_THAT(rig.stream.status().notice, HasSubstr("resampled from a step of 1s"));
    EXPECT_EQ(rig.Predict().step_ns, Second(interval) - kTodayNs);
    EXPECT_EQ(rig.Predict().start_time_ns, Second(3000 + 100 * interval));
    const auto values = rig.stream.history().values();
    EXPECT_NEAR(values[21] - values[20], interval, 1e-6);
  }
}

TEST(TimeGrid, FindsTheStepWhenMostSlotsAreEmpty) {
  int exact = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    Rig rig = Untrained();
    for (int step = 0; step < 3000; ++step) {
      if (step == 0 || random() % 5 == 0) rig.Add(step, Second(step));
    }
    EXPECT_EQ(rig.Predict().step_ns, kSecondNs) << seed;
    exact += rig.counters().rate_changes == 0;
  }
  EXPECT_GE(exact, 38);
}

TEST(TimeGrid, KeepsItsStepUnderJitterAndLossesTogether) {
  int exact = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    Rig rig = Untrained();
    for (int step = 0; step < 2000; ++step) {
      const double jitter = std::uniform_real_distribution(-0.2, 0.2)(random);
      if (step == 0 || step > 1995 || random() % 10 >= 3) rig.Add(step, Second(step + jitter));
    }
    EXPECT_LE(rig.counters().rate_changes, 1) << seed;
    exact += rig.stream.origin() == 2000;
  }
  EXPECT_GE(exact, 34);
}

TEST(TimeGrid, SamplesInBurstsDoNotLeaveTheGridNearlyEmpty) {
  Rig rig = Untrained();
  for (int i = 0; i < 3000; ++i) rig.Add(i, Second(std::floor(i / 10.0) + (i % 10) * 1e-4));
  EXPECT_GE(rig.Predict().step_ns, 100 * kMillisecondNs);
  EXPECT_EQ(rig.counters().rate_changes, 1);
}

TEST(TimeGrid, GathersSamplesThatKeepNoTime) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::mt19937_64 random(seed);
    Rig rig = Untrained();
    double second = 0;
    for (int i = 0; i < 3000; ++i) rig.Add(1, Second(second += std::exponential_distribution()(random)));
    EXPECT_LE(rig.counters().rate_changes, 1) << seed;
    EXPECT_LT(rig.counters().duplicates, 40) << seed;
    EXPECT_NEAR(*rig.Predict().start_time_ns - Second(second), 0, *rig.Predict().step_ns) << seed;
  }
}

TEST(TimeGrid, GathersFasterSamplesAndClosesASlotOnTheFirstLaterOne) {
  const std::pair<Aggregate, double> rules[] = {{Aggregate::kMean, 1},
                                                {Aggregate::kRms, 3},
                                                {Aggregate::kMin, -3},
                                                {Aggregate::kMax, 5},
                                                {Aggregate::kLast, 1}};
  for (auto [aggregate, want] : rules) {
    for (int stamp_resolution : {1, 4}) {
      Rig rig = Untrained({.step_ns = 4 * kSecondNs, .aggregate = aggregate});
      for (int i = 0; i <= 80; ++i) {
        const bool due = rig.Add(std::array{1, 5, -3, 1}[i % 4], Second(i - i % stamp_resolution));
        EXPECT_TRUE(i <= 20 || due == (i % 4 == 0)) << i;
      }
      EXPECT_EQ(rig.Predict().origin, 20);
      EXPECT_EQ(rig.Predict().start_time_ns, Second(80));
      EXPECT_THAT(rig.stream.history().values(), testing::Each(want));
    }
  }
}

TEST(TimeGrid, AHorizonThatIsADurationPicksARoundStep) {
  const struct {
    int64_t interval_ns, horizon_ns, step_ns;
    size_t leads;
  } cases[] = {{kSecondNs, 6 * kHourNs, 3 * kMinuteNs, 120}, {kHourNs, 6 * kHourNs, kHourNs, 6},
               {kSecondNs, kMinuteNs, kSecondNs, 60},        {2 * kMinuteNs, 6 * kHourNs, 10 * kMinuteNs, 36},
               {kMinuteNs, kDayNs, 15 * kMinuteNs, 96},      {kHourNs, kMinuteNs, kHourNs, 1}};
  for (const auto& c : cases) {
    Rig rig = Untrained({.horizon = {.duration_ns = c.horizon_ns}, .history = {.duration_ns = 7 * kDayNs}});
    for (int i = 0; i < 400; ++i) rig.Add(i, kTodayNs + i * c.interval_ns);
    EXPECT_EQ(rig.Predict().step_ns, c.step_ns);
    EXPECT_EQ(rig.Predict().prediction.values.size(), c.leads);
    EXPECT_EQ(rig.stream.history().capacity(), 7 * kDayNs / c.step_ns);
  }
}

TEST(TimeGrid, HoldFillsTheGridWithTheLastValue) {
  for (std::optional<int64_t> step_ns : {std::optional<int64_t>(), std::optional(kSecondNs)}) {
    Rig rig = Untrained({.step_ns = step_ns, .hold = true});
    for (auto [second, value] : {std::pair{0, 1}, {3, 2}, {5, 1}, {6, 3}, {16, 2}, {500, 1}})
      rig.Add(value, Second(second));
    EXPECT_EQ(rig.Predict().start_time_ns, Second(501));
    EXPECT_EQ(rig.Slots(Slot::kObserved), 501);
    EXPECT_THAT(rig.stream.history().values().first(8), ElementsAre(1, 1, 1, 2, 2, 1, 3, 3));
    EXPECT_THAT(rig.stream.history().values().last(2), ElementsAre(2, 1));
  }
}

TEST(TimeGrid, HoldMovesOnByTheWallClockAndADelayedChangeIsPutRight) {
  Rig rig = Untrained({.step_ns = kSecondNs, .hold = true});
  rig.arrival_ns = Second(7000);  // The sensor's clock is not ours.
  rig.Add(4, Second(0));
  EXPECT_FALSE(rig.stream.Tick(*rig.stream.next_tick_ns() - 1, rig.events));
  EXPECT_TRUE(rig.stream.Tick(Second(7005.5), rig.events));
  EXPECT_EQ(rig.Predict().start_time_ns, Second(5));
  EXPECT_EQ(rig.stream.next_tick_ns(), Second(7006));

  rig.arrival_ns = Second(7005.6);
  rig.Add(6, Second(3));
  EXPECT_TRUE(rig.stream.Tick(Second(7009), rig.events));
  EXPECT_THAT(rig.stream.history().values(), ElementsAre(4, 4, 4, 6, 6, 6));
}

TEST(TimeGrid, SamplesWithNoTimesAreConsecutiveSteps) {
  Rig rig = Untrained();
  rig.Run(StepNumber, 0, 10);
  EXPECT_EQ(rig.Predict().start_time_ns, std::nullopt);
  rig.RunTimed(StepNumber, 10, 30);
  rig.Run(StepNumber, 30, 40);
  EXPECT_EQ(rig.Predict().start_time_ns, Second(40));
  EXPECT_EQ(rig.Slots(Slot::kObserved), 40);
  ExpectReadingsInTheirSlots(rig);
}

}  // namespace
}  // namespace takens
