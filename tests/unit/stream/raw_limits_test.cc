#include <gmock/gmock.h>

#include "unit/stream/rig.h"

// Limits are judged on raw readings, before gathering and before the glitch screen.

namespace takens {
namespace {

using ::testing::HasSubstr;

double Quiet(int64_t step) { return 50 + 0.005 * Noise(step); }

std::vector<StreamSettings> WaysToKeepSlots(double limit) {
  return {Ridge({.horizon = {8}, .alarm_above = limit}),
          Ridge({.horizon = {8}, .step_ns = 10 * kSecondNs, .alarm_above = limit})};
}

TEST(RawLimits, TwoSuspectsInARowFire) {
  for (const StreamSettings& settings : WaysToKeepSlots(90)) {
    for (const auto& pair : {std::pair{99.0, 99.1}, {99.0, 99.0}, {2e6, 3e6}}) {
      Rig rig(settings);
      rig.RunTimed(Quiet, 0, 1003);
      rig.Add(pair.first, Second(1003));
      EXPECT_EQ(rig.alarm().state, AlarmState::kUnknown);
      rig.Add(pair.second, Second(1004));
      ASSERT_EQ(rig.alarm().state, AlarmState::kFiring);
      EXPECT_EQ(rig.alarm().crossing->likely.step, 0);
      EXPECT_EQ(rig.events.back().time_ns, Second(1004));
      rig.RunTimed(Quiet, 1005, 1200);
      EXPECT_EQ(rig.Starts(EventKind::kThreshold), 1);
    }
  }
}

TEST(RawLimits, ALoneSuspectFiresNothingButSaysThatItPassed) {
  for (const StreamSettings& settings : WaysToKeepSlots(90)) {
    Rig rig(settings);
    rig.RunTimed([](int64_t step) { return step == 1001 ? 10 : step == 1003 ? 99 : Quiet(step); }, 0, 1004);
    EXPECT_EQ(rig.Starts(EventKind::kAnomaly), 2);
    EXPECT_THAT(rig.events.back().detail, HasSubstr("passed the limit of 90"));
    rig.RunTimed(Quiet, 1004, 1005);
    EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
  }
}

TEST(RawLimits, OneOrdinaryReadingInsideAGatheredSlotFires) {
  for (const double sign : {1, -1}) {
    Rig rig(sign > 0 ? StreamSettings{.step_ns = kMinuteNs, .alarm_above = 1.5}
                     : StreamSettings{.step_ns = kMinuteNs, .alarm_below = -1.5},
            Training::kByJobs);
    rig.RunTimed([&](int64_t step) { return step == 1030 ? sign * 1.6 : NoisyWave(step); }, 0, 1040);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 1);
    EXPECT_EQ(rig.alarm().state, AlarmState::kFiring);
  }
}

TEST(RawLimits, ReadingsThatGetNoSlotStillFire) {
  for (const int64_t time_ns : {Second(299), Second(5000), Second(295), Second(-5000)}) {
    Rig rig(Ridge({.alarm_above = 90}));
    rig.RunTimed(Quiet, 0, 300);
    for (int i = 0; i < 40; ++i) {
      rig.Add(95 + i, time_ns);
      EXPECT_EQ(rig.alarm().state, i == 0 ? AlarmState::kUnknown : AlarmState::kFiring);
    }
  }
}

TEST(RawLimits, AHeldSuspectIsThePresentValue) {
  Rig rig(Ridge({.step_ns = kSecondNs, .hold = true, .alarm_above = 90}), Training::kByJobs);
  rig.RunTimed(Quiet, 0, 300);
  rig.arrival_ns = Second(300);
  rig.Add(99, Second(300));
  rig.stream.Tick(Second(302), rig.events);
  EXPECT_EQ(rig.alarm().state, AlarmState::kFiring);
}

TEST(RawLimits, AHeldValueDoesNotHideReadingsThatWait) {
  for (const double offset : {-3600, 18'000}) {
    Rig rig(Ridge({.step_ns = kSecondNs, .hold = true, .alarm_above = 90}), Training::kByJobs);
    rig.arrival_ns = Second(299);
    rig.RunTimed(Quiet, 0, 300);
    for (const int second : {303, 306}) {
      rig.stream.Tick(*(rig.arrival_ns = Second(second)), rig.events);
      rig.Add(second, Second(second + offset));
    }
    rig.stream.Tick(Second(310), rig.events);
    EXPECT_EQ(rig.alarm().state, AlarmState::kFiring) << offset;
  }
}

TEST(RawLimits, ABacklogDoesNotPartTwoSuspects) {
  Rig rig(Ridge({.alarm_above = 70}));
  rig.RunTimed(Quiet, 0, 300);
  rig.RunTimed(Quiet, 310, 400);
  for (const int i : {0, 1}) {
    rig.Add(80 + i, Second(400 + i));
    rig.Add(Quiet(300 + i), Second(300 + i));
  }
  EXPECT_EQ(rig.alarm().state, AlarmState::kFiring);
}

TEST(RawLimits, ALoneSpikeOnAConstantIsASuspect) {
  Rig rig(Ridge({.alarm_above = 30}));
  rig.Run([](int64_t step) { return step == 200 ? 85 : 20; }, 0, 300);
  EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
  EXPECT_EQ(rig.Starts(EventKind::kAnomaly), 1);
}

TEST(RawLimits, ARunOfErrorCodesMakesTheAlarmUnknown) {
  for (StreamSettings& settings : WaysToKeepSlots(90)) {
    for (const double code : {9999.0, -9999.0, -127.0, 65535.0, 1e12, double{NAN}}) {
      settings.alarm_below = 10;
      Rig rig(settings);
      rig.RunTimed(Quiet, 0, 1000);
      rig.Add(code, Second(1000));
      for (int step = 1001; step < 1010; ++step) {
        rig.Add(code, Second(step));
        EXPECT_EQ(rig.alarm().state, AlarmState::kUnknown) << code;
      }
      rig.RunTimed(Quiet, 1010, 1030);
      EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
      EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
    }
  }
}

TEST(RawLimits, IrregularSpikesOfOneValueStaySuspectsAndEachIsAnAnomaly) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    std::mt19937_64 random(seed);
    Rig rig(Ridge({.horizon = {8}, .alarm_above = 80}));
    rig.Run(Quiet, 0, 300);
    constexpr int kSpikes = 100;
    for (int spike = 0; spike < kSpikes; ++spike) {
      rig.Add(85);
      const auto step = static_cast<int64_t>(rig.stream.origin());
      rig.Run(Quiet, step, step + 12 + static_cast<int64_t>(random() % 60));
    }
    EXPECT_EQ(rig.counters().glitches, kSpikes);
    EXPECT_EQ(std::ranges::count(rig.events, 85.0, &Event::value), kSpikes);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
    EXPECT_LT(rig.BandWidth(), 0.05);
  }
}

TEST(RawLimits, AStepThatStopsShortOfTheLimitFiresNothing) {
  constexpr double kStep = 8;
  for (const double sign : {1, -1}) {
    for (const int64_t at : {300, 900, 1900}) {
      const auto signal = [&](int64_t step) {
        return std::sin(step / 229.0) + 0.04 * Noise(step) + (step >= at ? sign * kStep : 0);
      };
      StreamSettings settings{.horizon = {32}};
      (sign > 0 ? settings.alarm_above : settings.alarm_below) = signal(at) + sign * 1.25;
      Rig rig(settings);
      rig.Run(signal, 0, at + 60);
      EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0) << sign << " at " << at;
      EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
    }
  }
}

TEST(RawLimits, EvenlySpacedSpikesOfOneValueArePartOfTheSignal) {
  Rig rig({}, Training::kByJobs);
  rig.Run([](int64_t step) { return step % 300 == 299 ? 60 : Quiet(step); }, 0, 2400);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 2400);
}

TEST(RawLimits, OnGatheredSlotsTheProbabilityIsThatOfARawReadingCrossing) {
  constexpr int kSlotSeconds = 20;
  constexpr int kHorizon = 8;
  for (const double limit : {2.5, 3.0}) {
    Rig rig(Ridge({.horizon = {kHorizon}, .step_ns = kSlotSeconds * kSecondNs, .alarm_above = limit}));
    const Signal noise = [](int64_t step) { return Noise(step); };
    rig.RunTimed(noise, 0, 600 * kSlotSeconds + 1);
    double sum = 0;
    int count = 0;
    for (int slot = 600; slot < 2000; ++slot) {
      rig.RunTimed(noise, slot * kSlotSeconds + 1, (slot + 1) * kSlotSeconds + 1);
      if (rig.alarm().probability == 1) continue;
      sum += rig.alarm().probability;
      ++count;
    }
    const double inside = 1 - std::erfc(limit / std::numbers::sqrt2) / 2;
    EXPECT_NEAR(sum / count, 1 - std::pow(inside, kHorizon * kSlotSeconds), 0.08) << limit;
  }
}

}  // namespace
}  // namespace takens
