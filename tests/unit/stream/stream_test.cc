#include <gmock/gmock.h>

#include "archive/archive.h"
#include "unit/stream/faulty_sensor.h"

// A stream as a whole: batching, saving, resetting and changing its settings.

namespace takens {
namespace {

using ::testing::HasSubstr;

StreamSettings VariedSettings(uint64_t seed) {
  StreamSettings settings{
      .horizon = {8}, .history = {512}, .hold = seed % 5 == 1, .counter = seed % 5 == 2, .alarm_above = 0.9};
  if (seed % 3 == 1) settings.step_ns = 3 * kSecondNs;
  return seed % 4 == 0 ? settings : Ridge(settings);
}

Stream Restored(const Stream& stream) {
  Stream restored = LoadSeries(Archive::Save(stream), Training::kLockstep);
  restored.LoadModels(stream.SaveModels());
  return restored;
}

TEST(Stream, ContinuesExactlyAfterBeingSavedAtAnyMoment) {
  for (uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const FaultySensor sensor = BadlyFaulty(seed, 1200);
    Rig steady(VariedSettings(seed));
    Rig restarted(VariedSettings(seed));
    for (size_t i = 0; i < sensor.values.size(); ++i) {
      if (i < 20 || random() % 10 == 0) restarted.stream = Restored(restarted.stream);
      const bool due = steady.Add(sensor.values[i], sensor.times_ns[i]);
      ASSERT_EQ(restarted.Add(sensor.values[i], sensor.times_ns[i]), due);
      ASSERT_TRUE(!due || restarted.Predict() == steady.Predict()) << "sample " << i;
    }
    EXPECT_EQ(restarted.events, steady.events);
    EXPECT_EQ(Archive::Save(restarted.stream), Archive::Save(steady.stream));
  }
}

TEST(Stream, GivesTheSameForecastsAndEventsHoweverItsSamplesAreBatched) {
  for (uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const FaultySensor sensor = BadlyFaulty(seed + 100, 1200);
    Rig single(VariedSettings(seed));
    Rig batched(VariedSettings(seed));
    for (size_t first = 0; first < sensor.values.size();) {
      const size_t end = std::min<size_t>(first + 1 + random() % 12, sensor.values.size());
      const uint64_t sequence = batched.stream.sequence();
      const bool due = batched.stream.Add(SliceOf(sensor, first, end), batched.events);
      std::optional<Forecast> latest;
      for (; first < end; ++first) {
        if (single.Add(sensor.values[first], sensor.times_ns[first])) latest = single.Predict();
      }
      ASSERT_EQ(due, latest.has_value());
      if (!due) continue;
      // Samples that made no slot may since have moved an alarm, but not the curve.
      ASSERT_TRUE(batched.Predict().prediction == latest->prediction) << "sample " << end;
      latest = single.Predict();
      latest->sequence = sequence + 1;
      ASSERT_TRUE(batched.Predict() == latest) << "sample " << end;
    }
    EXPECT_EQ(batched.events, single.events);
  }
}

TEST(Stream, AnInputInSlicesGivesExactlyWhatItGivesWhole) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const FaultySensor sensor = BadlyFaulty(seed + 200, 1200);
    const size_t size = sensor.values.size();
    Stream whole(VariedSettings(seed));
    Stream sliced(VariedSettings(seed));
    std::vector<Event> whole_events;
    std::vector<Event> sliced_events;
    Samples samples = SliceOf(sensor, 0, size);
    samples.arrival_ns = kSecondNs;
    ASSERT_TRUE(whole.Add(samples, whole_events));
    for (size_t first = 0, end = 0; first < size; first = end) {
      end = std::min<size_t>(first + 1 + random() % 200, size);
      samples = SliceOf(sensor, first, end);
      samples.arrival_ns = kSecondNs;
      samples.followers = size - end;
      samples.partial = end < size;
      ASSERT_EQ(sliced.Add(samples, sliced_events), end == size);
    }
    EXPECT_EQ(sliced_events, whole_events);
    EXPECT_EQ(Archive::Save(sliced), Archive::Save(whole));
    EXPECT_EQ(sliced.SaveModels(), whole.SaveModels());
  }
}

TEST(Stream, DamagedModelsCostTheModelsAndNotTheHistory) {
  Rig rig(Ridge());
  rig.RunTimed(NoisyWave, 0, 400);
  const std::string older_models = rig.stream.SaveModels();
  rig.RunTimed(NoisyWave, 400, 500);
  const std::string models = rig.stream.SaveModels();
  rig.stream = LoadSeries(Archive::Save(rig.stream), Training::kLockstep);
  EXPECT_THROW(rig.stream.LoadModels(models.substr(0, models.size() / 2)), DamagedState);
  EXPECT_THROW(rig.stream.LoadModels(older_models), DamagedState);
  EXPECT_EQ(rig.Predict().state, StreamState::kWarmingUp);
  EXPECT_EQ(rig.Predict().sequence, 496);
  rig.RunTimed(NoisyWave, 500, 501);
  EXPECT_LT(rig.Error(NoisyWave, 501), 0.05);
}

TEST(Stream, ADamagedSeriesIsRefusedOrStillGivesFiniteForecasts) {
  std::mt19937_64 random(1);
  const FaultySensor sensor = BadlyFaulty(5, 400);
  int refused = 0;
  for (uint64_t seed = 0; seed < 6; ++seed) {
    StreamSettings settings = VariedSettings(seed);
    settings.history = {32};
    Rig rig(settings, Training::kByJobs);
    rig.stream.Add(SliceOf(sensor, 0, 300), rig.events);
    const std::string bytes = Archive::Save(rig.stream);
    for (size_t i = 0; i < bytes.size(); ++i) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(random() % 2 == 0 ? 0xff : random());
      try {
        rig.stream = LoadSeries(damaged, Training::kByJobs);
      } catch (const DamagedState&) {
        ++refused;
        continue;
      }
      rig.stream.Add(SliceOf(sensor, 300, 310), rig.events);
      ASSERT_TRUE(!rig.stream.can_predict() || IsFinite(rig.Predict())) << "byte " << i;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Stream, AResetEndsItsEventsAndRestartsTheOriginButNotTheSequence) {
  Rig rig(Ridge({.alarm_above = 0.5}));
  rig.Run(NoisyWave, 0, 200);
  rig.Add(1e12);
  rig.events.clear();
  const double value = 0.1;
  EXPECT_TRUE(rig.stream.Add({{&value, 1}, {}, /*reset=*/true}, rig.events));
  EXPECT_EQ(rig.Ends(EventKind::kThreshold), 1);
  EXPECT_EQ(rig.Ends(EventKind::kAnomaly), 1);
  EXPECT_EQ(rig.Predict().origin, 1);
  EXPECT_EQ(rig.Predict().sequence, 202);
  EXPECT_THAT(rig.Predict().prediction.values, testing::Each(value));
  EXPECT_FALSE(rig.stream.warmed_up());
}

TEST(Stream, LockstepTrainingCanBeAbandoned) {
  Rig rig;
  const std::vector<double> values(1000, 1.0);
  rig.stream.Add({values}, rig.events, [] { return false; });
  EXPECT_LT(rig.stream.origin(), 100);
}

TEST(Configure, KeepsTheModelsWhenTheyStillApply) {
  Rig rig(Ridge({.alarm_above = 0.5}));
  rig.Run(NoisyWave, 0, 500);
  const Prediction before = rig.Predict().prediction;
  rig.stream.Configure(Ridge({.history = {400}, .min = -5, .alarm_above = 4}), rig.events);
  EXPECT_EQ(rig.Predict().prediction.values, before.values);
  EXPECT_EQ(rig.stream.history().size(), 400);
  EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
  EXPECT_EQ(rig.Starts(EventKind::kThreshold), rig.Ends(EventKind::kThreshold));
}

TEST(Configure, KeepsTheHistoryForNewModels) {
  Rig rig(Ridge());
  rig.Run(NoisyWave, 0, 500);
  rig.stream.Configure({.horizon = {10}}, rig.events);
  rig.Run(NoisyWave, 500, 501);
  EXPECT_EQ(rig.Slots(Slot::kObserved), 501);
  EXPECT_EQ(rig.Predict().prediction.values.size(), 10);
  EXPECT_LT(rig.Error(NoisyWave, 501), 0.03);
}

TEST(Configure, AChangedStepResamplesTheHistory) {
  const Signal ramp = [](int64_t second) { return static_cast<double>(second); };
  const struct {
    double from, to;  // Seconds.
    Aggregate aggregate;
    double into_slot;  // How much more than its slot's time each value is.
  } changes[] = {{1, 10, Aggregate::kMean, 4.5},
                 {1, 10, Aggregate::kMax, 9},
                 {1, 0.25, Aggregate::kMean, 0},
                 {5, 20, Aggregate::kMean, 9.5}};
  for (const auto& change : changes) {
    SCOPED_TRACE(change.to);
    Rig rig({.step_ns = Second(change.from) - kTodayNs}, Training::kByJobs);
    rig.RunTimed(ramp, 0, 1001);
    rig.stream.Configure({.step_ns = Second(change.to) - kTodayNs, .aggregate = change.aggregate},
                         rig.events);
    rig.RunTimed(ramp, 1001, 1201);
    const auto values = rig.stream.history().values();
    const double end = static_cast<double>(*rig.Predict().start_time_ns - kTodayNs) / kSecondNs;
    EXPECT_NEAR(values.size(), 1200 / change.to, 1);
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_NEAR(values[i], end - (values.size() - i) * change.to + change.into_slot, 1e-6) << i;
    }
    EXPECT_EQ(rig.Starts(EventKind::kRateChange), 0);
  }
}

TEST(Configure, TurnsReadingsIntoACounterAndBack) {
  const Signal total = [](int64_t step) { return 100 + 7.0 * step; };
  Rig rig({}, Training::kByJobs);
  rig.Run(total, 0, 100);
  rig.stream.Configure({.counter = true}, rig.events);
  rig.Run(total, 100, 110);
  EXPECT_THAT(rig.stream.history().values(), testing::Each(7));
  EXPECT_LT(rig.Error(total, 110), 1e-9);
  rig.stream.Configure({}, rig.events);
  EXPECT_EQ(rig.stream.history().values().front(), total(0));
  EXPECT_EQ(rig.stream.history().values().back(), total(109));

  rig.stream.Configure({.counter = true}, rig.events);
  EXPECT_TRUE(rig.stream.MakeFinal());
  rig.stream.Configure({}, rig.events);
  EXPECT_EQ(rig.stream.history().values().front(), total(1));
  EXPECT_EQ(rig.stream.history().values().back(), total(109));
}

TEST(Status, SaysWhyAStreamIsNotDoingAsAsked) {
  Rig untimed({.horizon = {.duration_ns = kHourNs}, .hold = true}, Training::kByJobs);
  untimed.Add(1);
  EXPECT_THAT(untimed.stream.status().reason, HasSubstr("needs --step"));
  EXPECT_THAT(untimed.stream.status().reason, HasSubstr("--hold does nothing"));

  Rig timed({.history = {.duration_ns = kMinuteNs}}, Training::kByJobs);
  timed.RunTimed(NoisyWave, 0, 2);
  EXPECT_THAT(timed.stream.status().reason, HasSubstr("waiting for the times to show the step"));
  timed.RunTimed(NoisyWave, 2, 20);
  timed.Add(0, Second(7219));
  EXPECT_THAT(timed.stream.status().reason, HasSubstr("under four horizons"));
  EXPECT_THAT(timed.stream.status().reason, HasSubstr("stamped 2h after"));
}

}  // namespace
}  // namespace takens
