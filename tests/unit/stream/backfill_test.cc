#include <gmock/gmock.h>

#include "unit/stream/rig.h"

namespace takens {
namespace {

struct Rows {
  Rows(const Signal& signal, int64_t first, int64_t end, int64_t every = 1) {
    for (int64_t second = first; second < end; second += every) {
      values.push_back(signal(second));
      times_ns.push_back(Second(second));
    }
  }
  BackfillReport SendTo(Rig& rig) const { return rig.stream.Backfill({values, times_ns}); }

  std::vector<double> values;
  std::vector<int64_t> times_ns;
};

TEST(Backfill, GivesTheSameHistoryInAnyOrderOfPartsAndLiveSamples) {
  for (int live_first : {0, 2, 30}) {
    for (const auto& parts : {std::array{0, 1, 2}, {2, 1, 0}, {1, 2, 0}, {0, 2, 1}}) {
      SCOPED_TRACE(testing::Message() << live_first << " live first, part " << parts[0] << " first");
      Rig rig({}, Training::kByJobs);
      rig.RunTimed(NoisyWave, 600, 600 + live_first);
      for (int part : parts) {
        EXPECT_EQ(Rows(NoisyWave, 200 * part, 200 * part + 200).SendTo(rig), BackfillReport{.kept = 200});
      }
      rig.RunTimed(NoisyWave, 600 + live_first, 640);
      EXPECT_THAT(rig.stream.history().values(), testing::ElementsAreArray(Rows(NoisyWave, 0, 640).values));
      EXPECT_EQ(rig.Predict().origin, 640);
      EXPECT_EQ(rig.Predict().start_time_ns, Second(640));
    }
  }
}

TEST(Backfill, IsTrainedOnAndRaisesNoEventForThePast) {
  Rig rig({.alarm_above = 1.5});
  rig.RunTimed(NoisyWave, 1000, 1020);
  const Signal eventful = [](int64_t step) { return step == 300 ? 1e12 : step == 400 ? 2 : NoisyWave(step); };
  EXPECT_EQ(Rows(eventful, 0, 1000).SendTo(rig), (BackfillReport{.kept = 999, .unusable = 1}));
  rig.RunTimed(NoisyWave, 1020, 1021);
  EXPECT_EQ(rig.Predict().state, StreamState::kReady);
  EXPECT_LT(rig.Error(NoisyWave, 1021), 0.05);
  EXPECT_TRUE(rig.events.empty());
}

TEST(Backfill, AccountsForEveryRowAndLeavesLiveReadingsAlone) {
  Rig rig({.history = {200}}, Training::kByJobs);
  const Signal live = [](int64_t) { return 1; };
  rig.RunTimed(live, 500, 520);
  rig.RunTimed(live, 550, 600);
  Rows rows([](int64_t step) { return step == 450 ? NAN : 2.0; }, 0, 700);
  rows.values.push_back(2);
  rows.times_ns.push_back(Second(460));
  EXPECT_EQ(rows.SendTo(rig),
            (BackfillReport{.kept = 129, .too_old = 400, .overlapping = 170, .unusable = 2}));
  EXPECT_EQ(std::ranges::count(rig.stream.history().values(), 1), 70);
  EXPECT_EQ(rig.Predict().origin, 200);
}

TEST(Backfill, RowsAtAnotherRateGoOnTheStreamsGrid) {
  const Signal ramp = [](int64_t second) { return static_cast<double>(second); };
  Rig gathering({.step_ns = 10 * kSecondNs, .aggregate = Aggregate::kMin}, Training::kByJobs);
  gathering.RunTimed(ramp, 1000, 1101);
  EXPECT_EQ(Rows(ramp, 0, 1000).SendTo(gathering).kept, 1000);
  EXPECT_THAT(gathering.stream.history().values(), testing::ElementsAreArray(Rows(ramp, 0, 1100, 10).values));

  Rig fast({}, Training::kByJobs);
  fast.RunTimed(ramp, 1000, 1100);
  EXPECT_EQ(Rows(ramp, 0, 1000, 5).SendTo(fast).kept, 200);
  EXPECT_THAT(fast.stream.history().values(),
              testing::Pointwise(testing::DoubleNear(1e-9), Rows(ramp, 0, 1100).values));
  EXPECT_EQ(fast.Slots(Slot::kObserved), 300);
}

TEST(Backfill, PartsAndLiveSamplesMayMeetInsideAGatheredSlot) {
  const StreamSettings settings{.step_ns = kMinuteNs};
  Rig whole(settings, Training::kByJobs);
  whole.RunTimed(NoisyWave, 0, 4000);
  const std::array bounds = {0, 1015, 1030, 2222, 3333};
  for (const bool live_first : {false, true}) {
    for (const auto& parts : {std::array{0, 1, 2, 3}, {3, 2, 1, 0}, {2, 0, 1, 3}}) {
      SCOPED_TRACE(testing::Message() << "live first: " << live_first << ", part " << parts[0] << " first");
      Rig rig(settings, Training::kByJobs);
      if (live_first) rig.RunTimed(NoisyWave, 3333, 3500);
      for (int part : parts)
        EXPECT_EQ(Rows(NoisyWave, bounds[part], bounds[part + 1]).SendTo(rig).discarded(), 0);
      rig.RunTimed(NoisyWave, live_first ? 3500 : 3333, 4000);
      EXPECT_EQ(rig.counters().duplicates, 0);
      const auto want = whole.stream.history().values();
      EXPECT_THAT(rig.stream.history().values(),
                  testing::Pointwise(testing::DoubleNear(1e-9), std::vector(want.begin(), want.end())));
      EXPECT_EQ(Rows(NoisyWave, 0, 3333).SendTo(rig).kept, 0);
    }
  }
}

// The parameter is the outage's length in seconds, against a step of 30.
using Outage = testing::TestWithParam<int64_t>;
INSTANTIATE_TEST_SUITE_P(Backfill, Outage, testing::Values(1, 5, 20, 50, 334));

TEST_P(Outage, RowsOrABacklogCompleteTheGatheredSlotsAroundIt) {
  constexpr int64_t kFirst = 1013;
  const int64_t end = kFirst + GetParam();
  for (const Aggregate aggregate : {Aggregate::kMean, Aggregate::kMax, Aggregate::kLast}) {
    for (const std::string_view way : {"backfill", "backlog", "backlog among live samples"}) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(aggregate) << " " << way);
      const StreamSettings settings{.step_ns = 30 * kSecondNs, .aggregate = aggregate};
      Rig right(settings, Training::kByJobs);
      right.RunTimed(NoisyWave, 0, 2000);

      Rig rig(settings, Training::kByJobs);
      rig.RunTimed(NoisyWave, 0, kFirst);
      int64_t live = end + 100;
      rig.RunTimed(NoisyWave, end, live);
      std::vector<double> values;
      std::vector<int64_t> times_ns;
      for (int64_t step = kFirst; step < end; ++step) {
        values.push_back(NoisyWave(step));
        times_ns.push_back(Second(step));
        if (way != "backfill") rig.Add(values.back(), times_ns.back());
        if (way != "backlog among live samples") continue;
        rig.Add(NoisyWave(live), Second(live));
        ++live;
      }
      if (way == "backfill") {
        EXPECT_EQ(rig.stream.Backfill({values, times_ns}).kept, end - kFirst);
      }
      rig.RunTimed(NoisyWave, live, 2000);

      const std::span<const double> want = right.stream.history().values();
      EXPECT_THAT(rig.stream.history().values(),
                  testing::Pointwise(testing::DoubleNear(1e-9), std::vector(want.begin(), want.end())));
      EXPECT_EQ(rig.Starts(EventKind::kStale), 0);
    }
  }
}

TEST(Backfill, AStrayRowDoesNotBecomeThePresent) {
  Rig rig({}, Training::kByJobs);
  Rows rows(NoisyWave, 0, 300);
  rows.times_ns[100] += 365 * kDayNs;
  EXPECT_EQ(rows.SendTo(rig), (BackfillReport{.kept = 299, .unusable = 1}));
  EXPECT_EQ(rig.Predict().start_time_ns, Second(300));
}

TEST(Backfill, ACounterGoesOnFromItsNewestRow) {
  const Signal total = [](int64_t step) { return 7.0 * (step % 250); };
  Rig rig({.counter = true});
  EXPECT_EQ(Rows(total, 0, 300).SendTo(rig).kept, 300);
  rig.RunTimed(total, 300, 301);
  EXPECT_THAT(rig.stream.history().values(), testing::Each(7));
  EXPECT_LT(rig.Error(total, 301), 1e-6);
}

TEST(Backfill, RowsWithoutTimesGoDirectlyBeneathAStreamWithoutTimes) {
  Rig rig({}, Training::kByJobs);
  rig.Run(NoisyWave, 100, 120);
  const Rows rows(NoisyWave, 0, 100);
  EXPECT_THAT(rows.SendTo(rig).refusal, testing::HasSubstr("own samples have no times"));
  EXPECT_EQ(rig.stream.Backfill({rows.values}).kept, 100);
  EXPECT_THAT(rig.stream.history().values(), testing::ElementsAreArray(Rows(NoisyWave, 0, 120).values));

  Rig timed({}, Training::kByJobs);
  timed.RunTimed(NoisyWave, 100, 120);
  EXPECT_EQ(timed.stream.Backfill({rows.values}).discarded(), 100);
}

}  // namespace
}  // namespace takens
