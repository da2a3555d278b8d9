#include <gmock/gmock.h>

#include <numeric>

#include "unit/stream/rig.h"

// Guesses about time and changes of settings that turn out wrong. Each is compared with a stream that was
// never misled.

namespace takens {
namespace {

using ::testing::HasSubstr;

void ExpectSameHistory(const Rig& rig, const Rig& right, double tolerance = 0) {
  const std::span<const double> want = right.stream.history().values();
  EXPECT_THAT(rig.stream.history().values(), testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance),
                                                                std::vector(want.begin(), want.end())));
  EXPECT_EQ(rig.stream.origin(), right.stream.origin());
  EXPECT_EQ(rig.Predict().start_time_ns, right.Predict().start_time_ns);
  EXPECT_EQ(rig.Predict().step_ns, right.Predict().step_ns);
}

double Total(int64_t step) { return static_cast<double>(step) + 0.4 * std::sin(step); }

TEST(Rollback, WrongStampsInARunOfAnyLengthCostNothing) {
  for (const StreamSettings& settings : {StreamSettings{.history = {512}},
                                         {.history = {512}, .counter = true},
                                         {.history = {128}, .step_ns = 10 * kSecondNs}}) {
    const Signal signal = settings.counter ? Total : NoisyWave;
    for (const double offset : {600.0, 18'000.0, 3e8, -600.0, -1e9}) {
      for (const int length : {1, 2, 3, 40, 400}) {
        SCOPED_TRACE(testing::Message() << settings.counter << " " << offset << " " << length);
        Rig right(settings, Training::kByJobs);
        right.RunTimed(signal, 0, 2060 + length);
        Rig rig(settings, Training::kByJobs);
        rig.RunTimed(signal, 0, 2000);
        for (int step = 2000; step < 2000 + length; ++step) rig.Add(signal(step), Second(step + offset));
        rig.RunTimed(signal, 2000 + length, 2060 + length);
        ExpectSameHistory(rig, right);
        EXPECT_EQ(rig.counters().restamped, length);
      }
    }
  }
}

TEST(Rollback, AFalseGapClosesWhereverTheClockReturns) {
  for (const double offset : {600, 18'000}) {
    for (const int length : {3, 30}) {
      for (const int miss : {30, 400, -60, -3600}) {
        SCOPED_TRACE(testing::Message() << offset << " " << length << " " << miss);
        Rig rig({.history = {4096}}, Training::kByJobs);
        rig.RunTimed(NoisyWave, 0, 3000);
        for (int step = 3000; step < 3100; ++step)
          rig.Add(NoisyWave(step), Second(step + (step < 3000 + length ? offset : miss)));
        EXPECT_EQ(rig.Slots(Slot::kObserved), 3100);
        EXPECT_EQ(rig.Predict().start_time_ns, Second(3100 + miss));
      }
    }
  }
}

TEST(Rollback, ARealGapThatABriefFaultClosedOpensAgain) {
  Rig right({}, Training::kByJobs);
  Rig rig({}, Training::kByJobs);
  for (int step = 0; step < 2000; ++step) {
    const int second = step < 500 ? step : step + 3600;
    right.Add(NoisyWave(step), Second(second));
    rig.Add(NoisyWave(step), Second(second - (step / 10 == 150 ? 3600 : 0)));
  }
  EXPECT_EQ(rig.stream.origin(), right.stream.origin());
  EXPECT_TRUE(std::ranges::equal(rig.stream.history().slots(), right.stream.history().slots()));
}

TEST(Rollback, ASignalThatMostlyRestsIsNotTakenForAResend) {
  std::mt19937_64 random(1);
  Rig rig({}, Training::kByJobs);
  for (int step = 0; step < 3000; ++step)
    rig.Add(random() % 10 == 0, Second(step - (step < 2500 ? 0 : 1000)));
  EXPECT_EQ(rig.Slots(Slot::kObserved), 3000);
}

TEST(Rollback, StampsThatRaceCostNothing) {
  Rig right({}, Training::kByJobs);
  right.RunTimed(NoisyWave, 0, 3300);
  Rig rig({}, Training::kByJobs);
  for (int step = 0; step < 3300; ++step)
    rig.Add(NoisyWave(step), Second(step / 100 == 30 ? 3000 + 1000 * (step - 3000) : step));
  ExpectSameHistory(rig, right);
}

TEST(Rollback, AThirdRateIsResampledFromBeforeTheSecond) {
  Rig rig({}, Training::kByJobs);
  rig.RunTimed(NoisyWave, 0, 3000);
  for (int i = 0; i < 3000; ++i) rig.Add(0.5, Second(3000 + 0.01 * i));
  for (int i = 0; i < 100; ++i) rig.Add(0.5, Second(3030 + 2 * i));
  EXPECT_EQ(rig.Predict().step_ns, 2 * kSecondNs);
  EXPECT_GE(rig.Slots(Slot::kObserved), 1600);
}

TEST(Rollback, AFalseGapCostsNoModel) {
  Rig rig;
  rig.RunTimed(NoisyWave, 0, 800);
  for (int step = 800; step < 900; ++step) rig.Add(NoisyWave(step), Second(step + 18'000));
  rig.RunTimed(NoisyWave, 900, 904);
  EXPECT_EQ(rig.Predict().state, StreamState::kReady);
  EXPECT_LT(rig.Error(NoisyWave, 904), 0.03);
  EXPECT_THAT(rig.stream.status().notice, HasSubstr("100 samples were given new times"));
}

TEST(Rollback, AFileOfAnotherTimeSentLiveIsTakenOutAgain) {
  for (const double start : {-1e7, 1e5}) {
    Rig right({.history = {512}}, Training::kByJobs);
    right.RunTimed(NoisyWave, 0, 1010);
    Rig rig({.history = {512}}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 1000);
    for (int row = 0; row < 3000; ++row) rig.Add(Wave(row, 11), Second(start + row));
    rig.RunTimed(NoisyWave, 1000, 1010);
    ExpectSameHistory(rig, right);
  }
}

TEST(Rollback, AResendThatStartsBeforeTheHistoryChangesNothing) {
  for (const auto& [length, from] : {std::pair{2000, 0}, {2000, 700}, {100'000, 0}}) {
    Rig right({.history = {512}}, Training::kByJobs);
    right.RunTimed(NoisyWave, 0, length);
    Rig rig({.history = {512}}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, length);
    rig.RunTimed(NoisyWave, from, length);
    ExpectSameHistory(rig, right);
    EXPECT_EQ(rig.Starts(EventKind::kClockJump), from == 0 ? 0 : 2);
  }
}

TEST(Rollback, AQueueFillsTheOutageThatHeldItUp) {
  for (const StreamSettings& settings : {StreamSettings{}, {.step_ns = 10 * kSecondNs}}) {
    for (const int length : {2, 90, 3000}) {
      Rig right(settings, Training::kByJobs);
      right.RunTimed(NoisyWave, 0, 1030 + length);
      Rig rig(settings, Training::kByJobs);
      rig.RunTimed(NoisyWave, 0, 1000);
      for (int i = 0; i < length; ++i) rig.Add(NoisyWave(1000 + i), Second(999 + length) + 300 * i);
      rig.RunTimed(NoisyWave, 1000 + length, 1030 + length);
      ExpectSameHistory(rig, right, 1e-12);
      EXPECT_EQ(rig.counters().rate_changes, 0);
    }
  }
}

TEST(Rollback, AQueueThatNothingFollowsIsPlacedByTheClock) {
  Rig rig({}, Training::kByJobs);
  for (int step = 0; step < 190; ++step) {
    rig.arrival_ns = step < 100 ? Second(step) : Second(189) + step;
    rig.Add(NoisyWave(step), *rig.arrival_ns);
  }
  rig.stream.Tick(*rig.stream.next_tick_ns(), rig.events);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 190);
  EXPECT_EQ(rig.stream.status().last_value, NoisyWave(189));
}

TEST(Rollback, AStreamThatOpensWithAQueueKeepsIt) {
  Rig right({}, Training::kByJobs);
  right.RunTimed(NoisyWave, 0, 505);
  Rig rig({}, Training::kByJobs);
  for (int i = 0; i < 500; ++i) rig.Add(NoisyWave(i), Second(499) - 20'000 * (499 - i));
  rig.RunTimed(NoisyWave, 500, 505);
  ExpectSameHistory(rig, right);
}

TEST(Rollback, AFirstReadingThatComesAgainInAFinerUnitCountsOnce) {
  for (const int64_t step_ms : {100, 1000, 180'000, 900'000}) {
    for (const int64_t first_ms : {7, 5000, 86'400'000}) {
      SCOPED_TRACE(testing::Message() << step_ms << " " << first_ms);
      Rig right({}, Training::kByJobs);
      Rig rig({}, Training::kByJobs);
      rig.Add(NoisyWave(0), first_ms * kSecondNs);
      for (Rig* each : {&right, &rig}) {
        for (int step = 0; step < 40; ++step)
          each->Add(NoisyWave(step), (first_ms + step * step_ms) * kMillisecondNs);
      }
      ExpectSameHistory(rig, right);
    }
  }
}

TEST(Rollback, ASpellAtAnotherRateCostsNoReading) {
  for (const double interval : {0.001, 0.25, 5.0}) {
    SCOPED_TRACE(interval);
    Rig rig({}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 3000);
    const int end = interval < 1 ? 3030 : 3500;
    for (int i = 0; i * interval < end - 3000; ++i) rig.Add(0.5, Second(3000 + i * interval));
    ASSERT_EQ(rig.Predict().step_ns, Second(interval) - kTodayNs);
    rig.RunTimed(NoisyWave, end, end + 70);
    EXPECT_NEAR(*rig.Predict().step_ns, kSecondNs, kMillisecondNs);
    for (int step = 0; step < 3000; ++step) ASSERT_EQ(rig.stream.history().values()[step], NoisyWave(step));
  }
}

TEST(Rollback, ASpellAtANearbyRateLeavesTheClockAndTheHistoryTrue) {
  const auto wave = [](double second) { return std::sin(second / 40); };
  for (const double spell_interval : {0.5, 0.75, 1.3, 1.5}) {
    SCOPED_TRACE(spell_interval);
    Rig rig({}, Training::kByJobs);
    double second = 0;
    for (int i = 0; i < 3000; ++i) {
      rig.Add(wave(second), Second(second + 0.01 * Noise(i)));
      second += i / 1000 == 1 ? spell_interval : 1;
    }
    const Forecast forecast = rig.Predict();
    EXPECT_NEAR(*forecast.start_time_ns, Second(second), 0.02 * kSecondNs);
    EXPECT_NEAR(*forecast.step_ns, kSecondNs, 1e-3 * kSecondNs);
    const std::span<const double> values = rig.stream.history().values();
    ASSERT_NEAR(values.size(), second, 15);
    // The samples that showed the spell keep a slot each, which moves what came before them.
    for (size_t back = 1; static_cast<double>(back) < second - 1050; back += 50)
      EXPECT_NEAR(values.end()[-back], wave(second - back), 0.1) << back;
  }
}

TEST(Rollback, AChangeOfRateKeepsTheSamplesThatShowedIt) {
  for (const double interval : {0.1, 3600.0}) {
    Rig rig({}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 993);
    for (int i = 1; i <= 100; ++i) rig.Add(NoisyWave(992 + i), Second(992 + i * interval));
    const std::span<const double> values = rig.stream.history().values();
    for (int back = 0; back < 100; ++back)
      ASSERT_EQ(values.rbegin()[back], NoisyWave(1092 - back)) << interval;
  }
}

TEST(Rollback, ABackfillOutlastsIt) {
  Rig rig({}, Training::kByJobs);
  rig.RunTimed(NoisyWave, 100, 200);
  for (int step = 200; step < 210; ++step) rig.Add(NoisyWave(step), Second(step + 600));
  std::vector<double> values;
  std::vector<int64_t> times_ns;
  for (int step = 0; step < 100; ++step) {
    values.push_back(NoisyWave(step));
    times_ns.push_back(Second(step));
  }
  rig.stream.Backfill({values, times_ns});
  rig.RunTimed(NoisyWave, 210, 220);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 220);
}

TEST(Rollback, WhatIsSetAsideIsFreedOnceTheGuessHasStood) {
  const auto sets_aside = [](int after_gap, bool clocked) {
    Rig rig({.history = {512}}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 600);
    for (int step = 700; step < 700 + after_gap; ++step) {
      if (clocked) rig.arrival_ns = Second(step);
      rig.Add(NoisyWave(step), Second(step));
    }
    return rig.stream.MakeFinal();
  };
  EXPECT_TRUE(sets_aside(400, /*clocked=*/false));
  EXPECT_FALSE(sets_aside(520, /*clocked=*/false));
  EXPECT_FALSE(sets_aside(5, /*clocked=*/true));
}

TEST(Rollback, AMistakenSettingCostsNoReadingAndNoModel) {
  const StreamSettings mistakes[] = {{.step_ns = 10 * kMillisecondNs},
                                     {.step_ns = kHourNs},
                                     {.history = {128}},
                                     {.horizon = {5}},
                                     {.counter = true},
                                     {.hold = true},
                                     {.missing_values = {NoisyWave(600)}}};
  Rig right({}, Training::kByJobs);
  right.RunTimed(NoisyWave, 0, 800);
  for (const StreamSettings& mistake : mistakes) {
    SCOPED_TRACE(&mistake - mistakes);
    Rig rig({}, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 500);
    rig.RunJobs();
    rig.stream.Configure(mistake, rig.events);
    rig.RunTimed(NoisyWave, 500, 700);
    rig.stream.Configure({.history = {256}, .step_ns = kMinuteNs}, rig.events);
    rig.RunTimed(NoisyWave, 700, 800);
    rig.stream.Configure({}, rig.events);
    ExpectSameHistory(rig, right);
    EXPECT_EQ(rig.Predict().state, StreamState::kReady);
    EXPECT_LT(rig.Error(NoisyWave, 800), 0.05);
  }
}

TEST(Rollback, ACorrectionStartsFromTheHistoryBeforeTheMistake) {
  Rig rig({}, Training::kByJobs);
  rig.RunTimed(NoisyWave, 0, 6000);
  rig.stream.Configure({.step_ns = 10 * kMillisecondNs}, rig.events);
  rig.stream.Configure({.step_ns = 10 * kSecondNs}, rig.events);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 599);
}

TEST(Rollback, ASampleCountsAsRestampedOnceHoweverOftenItMoves) {
  Rig rig({}, Training::kByJobs);
  rig.RunTimed(NoisyWave, 0, 1000);
  for (int step = 1000; step < 2000; ++step) rig.Add(NoisyWave(step), Second(step + (step / 5 % 2) * 1e5));
  rig.RunTimed(NoisyWave, 2000, 2020);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 2020);
  EXPECT_LE(rig.counters().restamped, 1000);
}

TEST(Rollback, BatchesOutOfOrderFindTheirPlaces) {
  constexpr int kBatch = 30;
  for (const StreamSettings& settings : {StreamSettings{},
                                         {.step_ns = 10 * kSecondNs, .aggregate = Aggregate::kMax},
                                         {.step_ns = kMinuteNs}}) {
    SCOPED_TRACE(settings.step_ns.value_or(0));
    Rig right(settings, Training::kByJobs);
    right.RunTimed(NoisyWave, 0, 130 * kBatch);
    std::mt19937_64 random(1);
    std::vector<int> batches(90);
    std::iota(batches.begin(), batches.end(), 30);
    for (auto group = batches.begin(); group != batches.end(); group += 3)
      std::shuffle(group, group + 3, random);
    Rig rig(settings, Training::kByJobs);
    rig.RunTimed(NoisyWave, 0, 30 * kBatch);
    for (const int batch : batches) rig.RunTimed(NoisyWave, batch * kBatch, (batch + 1) * kBatch);
    rig.RunTimed(NoisyWave, 120 * kBatch, 130 * kBatch);
    ExpectSameHistory(rig, right, 1e-9);
  }
}

// The undo log holds one row for each of the later slots.
TEST(Rollback, GatheredSlotsThatItRebuildsAreExactAndStillKnowAResend) {
  const StreamSettings settings{.step_ns = kMinuteNs};
  Rig right(settings, Training::kByJobs);
  right.RunTimed(NoisyWave, 0, 5400);
  Rig rig(settings, Training::kByJobs);
  rig.RunTimed(NoisyWave, 0, 1200);
  for (int step = 1200; step < 4800; ++step) rig.Add(NoisyWave(step), Second(step + 36'000));
  rig.RunTimed(NoisyWave, 4800, 5100);
  rig.RunTimed(NoisyWave, 4210, 4230);
  rig.RunTimed(NoisyWave, 5100, 5400);
  EXPECT_EQ(rig.counters().late, 0);
  ExpectSameHistory(rig, right, 1e-9);
}

TEST(Dropping, AStreamThatDropsItsInputIsStaleAndSaysWhy) {
  const std::function<int64_t(int)> clocks[] = {[](int) { return Second(299); },
                                                [](int step) { return Second(1e8 * Noise(step)); }};
  for (const auto& clock : clocks) {
    Rig rig(Ridge({.alarm_above = 5}));
    rig.RunTimed(NoisyWave, 0, 300);
    for (int step = 300; step < 310; ++step) rig.Add(NoisyWave(step), clock(step));
    EXPECT_EQ(rig.Predict().state, StreamState::kStale);
    EXPECT_EQ(rig.alarm().state, AlarmState::kUnknown);
    EXPECT_THAT(rig.stream.status().reason, HasSubstr("being dropped"));
    EXPECT_TRUE(rig.events.back().drops_input);
    rig.RunTimed(NoisyWave, 310, 315);
    EXPECT_EQ(rig.Predict().state, StreamState::kReady);
    EXPECT_EQ(rig.Slots(Slot::kObserved), 315);
  }
}

TEST(Dropping, SoIsOneWhoseClockStopsInAGatheredSlot) {
  Rig rig({}, Training::kByJobs);
  std::mt19937_64 random(1);
  double second = 0;
  for (int i = 0; i < 500; ++i)
    rig.Add(NoisyWave(i), Second(second += std::exponential_distribution()(random)));
  for (int i = 500; i < 600; ++i) rig.Add(NoisyWave(i), Second(second));
  EXPECT_EQ(rig.Predict().state, StreamState::kStale);
}

}  // namespace
}  // namespace takens
