#include <gmock/gmock.h>

#include "events/anomaly_detector.h"
#include "unit/stream/rig.h"

namespace takens {
namespace {

using ::testing::HasSubstr;

// Errors from steady noise, less its median.
using NoiseShape = std::function<double(std::mt19937_64&)>;

template <class Distribution>
NoiseShape Shape(Distribution distribution, double median = 0) {
  return [=](std::mt19937_64& random) mutable { return distribution(random) - median; };
}

NoiseShape Spiky(double share, double size) {
  return [=](std::mt19937_64& random) {
    return std::normal_distribution()(random) + (std::bernoulli_distribution(share)(random) ? size : 0);
  };
}

const std::pair<const char*, NoiseShape> kNoiseShapes[] = {
    {"Gaussian", Shape(std::normal_distribution())},
    {"uniform", Shape(std::uniform_real_distribution(), 0.5)},
    {"exponential", Shape(std::exponential_distribution(), 0.69)},
    {"log-normal", Shape(std::lognormal_distribution(), 1)},
    {"Student 3", Shape(std::student_t_distribution(3.0))},
    {"Student 10", Shape(std::student_t_distribution(10.0))},
    {"Student 30", Shape(std::student_t_distribution(30.0))},
    {"Cauchy", Shape(std::cauchy_distribution())},
    {"Poisson", Shape(std::poisson_distribution(0.3))},
    {"rare ones", Shape(std::bernoulli_distribution(0.005))},
    {"frequent spikes", Spiky(0.01, 10)},
    {"rare spikes", Spiky(0.0005, 10)}};

TEST(Anomaly, SteadyNoiseOfAnyShapeRaisesUnderOneIn10000) {
  for (const auto& [name, shape] : kNoiseShapes) {
    int events = 0;
    for (uint64_t seed = 0; seed < 5; ++seed) {
      std::mt19937_64 random(seed);
      AnomalyDetector detector;
      for (int i = 0; i < 100'000; ++i) {
        const bool was_active = detector.active();
        detector.Note(std::abs(shape(random)), 1e-7);
        events += detector.active() && !was_active;
      }
    }
    EXPECT_LT(events, 50) << name;
    RecordProperty(name, events);
  }
}

TEST(Anomaly, SixSigmaIsCaughtAtOnceAndAgain) {
  for (int age : {300, 1000, 5000, 40'000}) {
    int caught = 0;
    for (uint64_t seed = 0; seed < 50; ++seed) {
      AnomalyDetector detector;
      for (int step = 0; step <= age + 2000; ++step) {
        const bool departs = step >= age && (step - age) % 1000 == 0;
        detector.Note(departs ? 6 : std::abs(Noise(step, seed)), 1e-7);
        caught += departs && detector.active();
      }
    }
    EXPECT_EQ(caught, 150) << age;
  }
}

TEST(Anomaly, AStreamAnnouncesADepartureOnceAndThenItsEnd) {
  Rig rig;
  rig.RunTimed(NoisyWave, 0, 1000);
  rig.Add(rig.Predict().prediction.values[0] + 6 * 0.02, Second(1000));
  ASSERT_EQ(rig.events.size(), 1);
  EXPECT_EQ(rig.events[0].kind, EventKind::kAnomaly);
  EXPECT_EQ(rig.events[0].origin, 1001);
  EXPECT_EQ(rig.events[0].time_ns, Second(1000));
  EXPECT_TRUE(rig.Predict().anomaly);
  rig.RunTimed(NoisyWave, 1001, 1020);
  EXPECT_EQ(rig.events.size(), 2);
  EXPECT_FALSE(rig.Predict().anomaly);
}

TEST(Anomaly, AWholeStreamOfSteadyNoiseIsNearlyAlwaysQuiet) {
  int64_t anomalies = 0;
  int64_t others = 0;
  for (const auto& [name, shape] : kNoiseShapes) {
    std::mt19937_64 random(1);
    Rig rig({.horizon = {4}}, Training::kByJobs);
    for (int step = 0; step < 30'000; ++step) {
      rig.Add(shape(random));
      if (step == 300) rig.RunJobs();
    }
    anomalies += rig.Starts(EventKind::kAnomaly);
    others += rig.Starts(EventKind::kChange) + rig.Starts(EventKind::kStale);
  }
  EXPECT_LT(anomalies, 3 * std::size(kNoiseShapes));
  EXPECT_LT(others, std::size(kNoiseShapes));
}

TEST(Threshold, ProbabilitiesNear80PercentComeTrueAboutThatOften) {
  constexpr int kSteps = 15'000;
  constexpr int kHorizon = 16;
  // A wave plus noise that lingers, so that neighbouring leads err together.
  const struct {
    double period, memory, limit;
  } signals[] = {{47.3, 0.9, 1.2}, {150, 0, 1.2}, {80, 0.6, 1.2}, {300, 0.97, 1}};
  double claims = 0;
  double came_true = 0;
  for (const auto& signal : signals) {
    std::vector<double> values(kSteps + kHorizon);
    double noise = 0;
    for (int step = 0; step < kSteps + kHorizon; ++step) {
      noise = signal.memory * noise + 0.3 * Noise(step, &signal - signals);
      values[step] = Wave(step, signal.period) + noise;
    }
    Rig rig(Ridge({.horizon = {kHorizon}, .history = {2048}, .alarm_above = signal.limit}));
    for (int step = 0; step < kSteps; ++step) {
      rig.Add(values[step]);
      const double probability = rig.alarm().probability;
      if (probability < 0.7 || probability > 0.9) continue;
      ++claims;
      came_true += std::ranges::max(std::span(values).subspan(step + 1, kHorizon)) > signal.limit;
    }
  }
  EXPECT_GT(claims, 2000);
  EXPECT_NEAR(came_true / claims, 0.8, 0.06);
  RecordProperty("share", std::to_string(came_true / claims) + " of " + std::to_string(claims));
}

TEST(Threshold, RampsAreWarnedOfWithTheirCrossingTimes) {
  constexpr int kRamps = 20;
  int warned = 0;
  int timed = 0;
  for (int seed = 0; seed < kRamps; ++seed) {
    const double sign = seed % 2 == 0 ? 1 : -1;
    const int start = seed % 4 < 2 ? 0 : 150;
    const int crossing = start + 100 + 10 * seed;
    const double noise = 0.025 * seed;
    Rig rig(sign > 0 ? StreamSettings{.alarm_above = 30} : StreamSettings{.alarm_below = -30});
    const Signal ramp = [&](int64_t step) {
      return sign * 30.0 * std::max<int64_t>(step - start, 0) / (crossing - start) +
             noise * Noise(step, seed);
    };
    rig.RunTimed(ramp, 0, crossing - 60);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0) << seed;
    rig.RunTimed(ramp, crossing - 60, crossing - 15);
    if (rig.alarm().state != AlarmState::kFiring) continue;
    ++warned;
    const Crossing when = *rig.alarm().crossing;
    timed += std::abs(*when.likely.time_ns - Second(crossing)) <= 5 * kSecondNs;
    EXPECT_LE(when.earliest.time_ns, when.likely.time_ns);
    EXPECT_LE(when.likely.time_ns, when.latest.time_ns);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 1);
  }
  EXPECT_GE(warned, 0.9 * kRamps);
  EXPECT_GE(timed, 0.8 * kRamps);
  RecordProperty("warned", warned);
}

TEST(Threshold, ASawtoothRaisesNoAlarmUntilItsDrainFails) {
  const struct {
    int period;
    int horizon;
    double noise;
  } tanks[] = {{24, 48, 0}, {24, 48, 0.3}, {20, 32, 0.1}, {48, 120, 0.2}};
  for (const auto& tank : tanks) {
    SCOPED_TRACE(testing::Message() << tank.period << " " << tank.noise);
    const int failure = 30 * tank.period;
    const Signal level = [&](int64_t step) {
      const int64_t filling = step < failure ? step % tank.period : step - failure + tank.period;
      return 60 + 10.0 * filling / tank.period + tank.noise * Noise(step);
    };
    Rig rig({.horizon = {tank.horizon}, .alarm_above = 95});
    rig.Run(level, 0, failure);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 0);
    EXPECT_EQ(rig.alarm().state, AlarmState::kClear);

    const int half_time = 5 * tank.period / 4;
    rig.Run(level, failure, failure + half_time - 1);
    ASSERT_EQ(rig.alarm().state, AlarmState::kFiring);
    EXPECT_NEAR(rig.alarm().crossing->likely.step, half_time + 2, 0.15 * half_time);
    rig.Run(level, failure + half_time - 1, failure + 3 * half_time);
    EXPECT_EQ(rig.Starts(EventKind::kThreshold), 1);
    EXPECT_EQ(rig.alarm().crossing->likely.step, 0);
  }
}

TEST(Threshold, NoiseAboutTheLimitMakesOneEventWithOneEnd) {
  Rig rig(Ridge({.alarm_above = 1}));
  rig.Run([](int64_t step) { return (step >= 200 && step < 600 ? 1 : 0) + 0.1 * Noise(step); }, 0, 900);
  EXPECT_EQ(rig.Starts(EventKind::kThreshold), 1);
  EXPECT_EQ(rig.Ends(EventKind::kThreshold), 1);
  EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
}

TEST(Threshold, HistoryThatComesInBulkHasItsAlarmOnceTrained) {
  Rig bulk(Ridge({.alarm_above = 310}), Training::kByJobs);
  bulk.Run([](int64_t step) { return step; }, 0, 300);
  EXPECT_EQ(bulk.alarm().state, AlarmState::kUnknown);
  EXPECT_EQ(bulk.stream.status().reason, "waiting for its first training");
  bulk.RunJobs();
  EXPECT_EQ(bulk.alarm().state, AlarmState::kFiring);
  bulk.stream.Tick(*bulk.stream.next_tick_ns(), bulk.events);
  EXPECT_EQ(bulk.Starts(EventKind::kThreshold), 1);
}

TEST(Stale, AFrozenOrEmptySignalMakesItsAlarmUnknown) {
  for (double stuck : {0.25, -9999.0, double{NAN}}) {
    Rig rig(Ridge({.alarm_above = 5}));
    for (int outage = 1; outage <= 2; ++outage) {
      rig.Run(NoisyWave, 0, 300);
      EXPECT_EQ(rig.alarm().state, AlarmState::kClear);
      rig.Run([&](int64_t) { return stuck * outage; }, 0, 60);
      EXPECT_EQ(rig.alarm().state, AlarmState::kUnknown) << stuck;
      EXPECT_EQ(rig.Predict().state, StreamState::kStale);
      EXPECT_EQ(rig.Starts(EventKind::kStale), outage);
      EXPECT_EQ(rig.Ends(EventKind::kStale), outage - 1);
    }
  }
}

TEST(Stale, AFreezeDoesNotClearAFiringAlarm) {
  Rig rig({.alarm_above = 32});
  rig.Run([](int64_t step) { return 0.1 * step + 0.01 * Noise(step); }, 0, 300);
  ASSERT_EQ(rig.alarm().state, AlarmState::kFiring);
  for (int step = 0; step < 100; ++step) {
    rig.Add(30);
    ASSERT_NE(rig.alarm().state, AlarmState::kClear) << step;
  }
  EXPECT_EQ(rig.Ends(EventKind::kThreshold), 0);
}

TEST(Stale, RestingAtOneValueEveryNightIsNewsOnlyOnce) {
  Rig rig({}, Training::kByJobs);
  rig.Run([](int64_t step) { return std::max(Wave(step, 288), 0.0); }, 0, 288 * 8);
  EXPECT_EQ(rig.Starts(EventKind::kStale), 1);
}

TEST(Stale, SilenceIsJudgedByTheSensorsOwnPace) {
  const struct {
    int batch_seconds;
    std::optional<int64_t> stale_after_ns;
    int patience_seconds;
  } sensors[] = {{1, {}, 10}, {60, {}, 240}, {1, 2 * kSecondNs, 2}};
  for (const auto& sensor : sensors) {
    Rig rig(Ridge({.alarm_above = 5, .stale_after_ns = sensor.stale_after_ns}), Training::kByJobs);
    const auto send = [&](int first, int end) {
      std::vector<double> values;
      std::vector<int64_t> times_ns;
      for (int step = first; step < end; ++step) {
        values.push_back(NoisyWave(step));
        times_ns.push_back(Second(step));
      }
      rig.stream.Add({values, times_ns, false, Second(end)}, rig.events);
    };
    for (int step = 0; step < 600; step += sensor.batch_seconds) send(step, step + sensor.batch_seconds);
    rig.RunJobs();
    EXPECT_EQ(rig.stream.next_tick_ns(), Second(600 + sensor.patience_seconds));
    for (int second = 600; second < 1000; ++second) EXPECT_FALSE(rig.stream.Tick(Second(second), rig.events));
    EXPECT_EQ(rig.alarm().state, AlarmState::kUnknown);
    EXPECT_THAT(rig.stream.status().reason, HasSubstr("silent"));
    send(1000, 1001);
    EXPECT_EQ(rig.Predict().state, StreamState::kReady);
    EXPECT_EQ(rig.Starts(EventKind::kStale), 1);
    EXPECT_EQ(rig.Ends(EventKind::kStale), 1);
  }
}

}  // namespace
}  // namespace takens
