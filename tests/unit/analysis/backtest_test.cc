#include "analysis/backtest.h"
#include "analysis/forecast_after.h"

#include <gmock/gmock.h>

#include <map>

#include "unit/stream/faulty_sensor.h"

namespace takens {
namespace {

using ::testing::HasSubstr;
using ::testing::NanSensitiveDoubleEq;
using ::testing::ThrowsMessage;

struct Written {
  Written(const StreamSettings& settings, const Samples& samples, uint64_t from, uint64_t every) {
    const auto write = [&](const Forecast& forecast, std::span<const double> actual) {
      EXPECT_TRUE(forecasts.empty() || forecast.origin > forecasts.rbegin()->first);
      (forecasts[forecast.origin] = forecast).sequence = 0;
      actuals[forecast.origin].assign(actual.begin(), actual.end());
    };
    report = Backtest(settings, samples, {from, every, write});
  }

  BacktestReport report;
  std::map<uint64_t, Forecast> forecasts;
  std::map<uint64_t, std::vector<double>> actuals;
};

std::vector<double> Tabulate(const Signal& signal, int64_t count) {
  std::vector<double> values(count);
  for (int64_t step = 0; step < count; ++step) values[step] = signal(step);
  return values;
}

TEST(Backtest, EqualsALockstepStreamWhateverOriginsAreChosen) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    StreamSettings plain{.horizon = {8}, .history = {512}, .alarm_above = 0.9};
    if (seed % 2 == 1) plain.step_ns = (seed % 4 + 1) * kSecondNs;
    const StreamSettings settings = seed == 0 ? plain : Ridge(plain);
    const FaultySensor sensor = BadlyFaulty(seed, 1200);
    const Written all(settings, {sensor.values, sensor.times_ns}, 1, 1);
    const Written some(settings, {sensor.values, sensor.times_ns}, 100, 7);
    EXPECT_EQ(all.forecasts.size(), all.report.length);
    EXPECT_EQ(some.forecasts.size(), (all.report.length - 100) / 7 + 1);
    for (const auto& [origin, forecast] : some.forecasts)
      ASSERT_TRUE(forecast == all.forecasts.at(origin)) << origin;

    Rig rig(settings);
    std::map<uint64_t, Forecast> published;
    for (size_t i = 0, told = 0; i < sensor.values.size(); ++i) {
      const bool due = rig.Add(sensor.values[i], sensor.times_ns[i]);
      // A rollback takes back the origins after its own.
      for (; told < rig.events.size(); ++told)
        published.erase(published.upper_bound(rig.events[told].origin), published.end());
      if (due) (published[rig.stream.origin()] = rig.Predict()).sequence = 0;
    }
    for (const auto& [origin, forecast] : published)
      ASSERT_TRUE(forecast == all.forecasts.at(origin)) << origin;
    EXPECT_EQ(all.report.events, rig.events);
    EXPECT_EQ(some.report.events, rig.events);
  }
}

TEST(Backtest, ChangingTheFutureChangesNoEarlierForecast) {
  std::vector<double> values = Tabulate(NoisyWave, 400);
  std::fill(&values[297], &values[303], NAN);
  const Written first({}, {values}, 250, 1);
  for (size_t i = 303; i < values.size(); ++i) values[i] = 5 - values[i];
  const Written second({}, {values}, 250, 1);
  for (uint64_t origin = 250; origin <= 303; ++origin)
    EXPECT_EQ(first.forecasts.at(origin), second.forecasts.at(origin));
  EXPECT_NE(first.forecasts.at(310), second.forecasts.at(310));
}

TEST(Backtest, ForecastsFromTheFirstStepAndInsideGaps) {
  const std::vector<double> values = {1, 2, 3, 6};
  const std::vector<int64_t> times_ns = {Second(0), Second(1), Second(2), Second(5)};
  const Written written({.horizon = {2}}, {values, times_ns}, 1, 1);
  ASSERT_EQ(written.forecasts.size(), 6);
  for (const auto& [origin, forecast] : written.forecasts) EXPECT_EQ(forecast.start_time_ns, Second(origin));
  EXPECT_THAT(written.actuals.at(1), testing::ElementsAre(2, 3));
  EXPECT_THAT(written.actuals.at(4), testing::ElementsAre(NanSensitiveDoubleEq(NAN), 6));
  EXPECT_THAT(written.actuals.at(6), testing::Each(NanSensitiveDoubleEq(NAN)));
}

TEST(Backtest, BelievesAFinalGapButNotAFinalStrayStamp) {
  for (auto [last_second, length] : {std::pair{999.0, 1000}, {3e7, 5}}) {
    const std::vector<double> values = {1, 2, 3, 4, 5, 6};
    const std::vector<int64_t> times_ns = {Second(0), Second(1), Second(2),
                                           Second(3), Second(4), Second(last_second)};
    EXPECT_EQ(Backtest({}, {values, times_ns}).length, length);
  }
}

TEST(Backtest, ScoresErrorByLeadAgainstTheLastReading) {
  std::vector<double> ramp = Tabulate([](int64_t step) { return 2.0 * step; }, 400);
  const BacktestReport report = Backtest(Ridge({.horizon = {4}}), {ramp});
  EXPECT_EQ(report.from, 101);
  EXPECT_EQ(report.forecasts, 300);
  ASSERT_EQ(report.by_lead.size(), 4);
  EXPECT_EQ(report.by_lead[3].outcomes, 296);
  EXPECT_EQ(report.by_lead[3].naive_error, 8);
  EXPECT_GT(report.overall.skill(), 0.99);
}

TEST(Backtest, MeasuresSkillAgainstTheBestNaiveModelAsTheStatusDoes) {
  // On noise that is the median, whose error is sqrt(2 / pi). The last reading's is sqrt(2) times that.
  const BacktestReport noise = Backtest({.horizon = {4}}, {Sampled(3000, [](size_t i) { return Noise(i); })});
  EXPECT_NEAR(noise.overall.naive_error, 0.8, 0.06);
  EXPECT_NEAR(*noise.overall.skill(), 0, 0.04);

  // On a cycle it is the last cycle, whose error is that of two draws of the noise.
  const auto daily = [](size_t i) { return 10 * Wave(i, 24) + 0.1 * Noise(i); };
  const BacktestReport cycle = Backtest(Ridge({.horizon = {4}}), {Sampled(12000, daily)});
  EXPECT_NEAR(cycle.overall.naive_error, 0.113, 0.015);
  EXPECT_NEAR(cycle.by_lead[0].naive_error, cycle.status.accuracy.naive_error[0], 0.02);
}

TEST(Backtest, ExpectsANaiveCounterToGoOnCounting) {
  const std::vector<double> total = Sampled(1000, [](size_t i) { return 100.0 * i + (i % 2); });
  const BacktestReport report = Backtest(Ridge({.horizon = {4}, .counter = true}), {total});
  EXPECT_LE(report.by_lead[3].naive_error, 4);
}

TEST(Backtest, ReportsCoverageAndLeavesGlitchesOutOfTheScores) {
  std::vector<double> values = Tabulate(NoisyWave, 3000);
  values[2000] = 1e12;
  const BacktestReport report = Backtest(Ridge({.horizon = {4}}), {values});
  EXPECT_NEAR(report.overall.error, 0.02, 0.005);
  EXPECT_THAT(report.overall.coverage, testing::Pointwise(testing::DoubleNear(0.04), {0.8, 0.95}));
}

TEST(Backtest, ListsWarningsAndMisses) {
  const Signal signal = [](int64_t step) {
    const double surge = step >= 200 && step < 203 ? 11 : 0;  // It comes with no warning.
    return surge + 0.05 * std::max<int64_t>(step - 600, 0) + 0.001 * Noise(step);
  };
  const std::vector<double> values = Tabulate(signal, 850);
  const AlarmScore score = Backtest({.alarm_above = 10}, {values}, {.from = 100, .every = 100}).alarms.at(0);
  ASSERT_EQ(score.breaches.size(), 2);
  EXPECT_EQ(score.breaches[0].warning_steps, 0);
  EXPECT_NEAR(score.breaches[1].at.origin, 801, 1);
  EXPECT_GT(score.breaches[1].warning_steps, 20);
  EXPECT_TRUE(score.firings.back().came_true);
  EXPECT_FALSE(score.firings.back().end);
}

TEST(Backtest, CountsTheCrossingsThatFireTheAlarm) {
  std::vector<double> values = Tabulate([](int64_t step) { return 1000 + 50 * Noise(step); }, 1000);
  values[400] = 80e6;
  std::ranges::copy(std::array{139e6, 245e6, 63e6}, &values[600]);
  std::vector<int64_t> times_ns(values.size());
  for (size_t second = 0; second < values.size(); ++second) times_ns[second] = Second(second);
  for (const int64_t step_ns : {kSecondNs, 10 * kSecondNs}) {
    const StreamSettings settings = Ridge({.horizon = {4}, .step_ns = step_ns, .alarm_above = 50e6});
    const AlarmScore score = Backtest(settings, {values, times_ns}).alarms.at(0);
    ASSERT_EQ(score.breaches.size(), 1);
    EXPECT_EQ(score.breaches[0].at.time_ns, Second(601));
    EXPECT_EQ(score.breaches[0].warning_steps, 0);
  }
}

TEST(Backtest, LeavesOutTheForecastsOfAFalseGap) {
  const std::vector<double> values = Tabulate(NoisyWave, 600);
  std::vector<int64_t> times_ns(values.size());
  for (int second = 0; second < 600; ++second)
    times_ns[second] = Second(second + (second / 10 == 30 ? 5000 : 0));
  const Written written(Ridge(), {values, times_ns}, 100, 1);
  EXPECT_EQ(written.report.length, 600);
  EXPECT_EQ(written.forecasts.rbegin()->first, 600);
  EXPECT_EQ(written.actuals.at(400)[0], values[400]);
}

TEST(Backtest, RefusesWhatCannotBeDone) {
  const std::vector<double> values = {1, 2, 3};
  const std::vector<double> blanks = {NAN, NAN};
  const auto refusal = [](const char* text) { return ThrowsMessage<std::exception>(HasSubstr(text)); };
  EXPECT_THAT([&] { Backtest({}, {values}, {.from = 4}); }, refusal("past the series' 3 steps"));
  EXPECT_THAT([&] { Backtest({}, {values}, {.every = 0}); }, refusal("--every"));
  EXPECT_THAT([&] { Backtest({.horizon = {.duration_ns = kHourNs}}, {values}); }, refusal("needs --step"));
  EXPECT_THAT([&] { ForecastAfter({}, {blanks}); }, refusal("no reading"));
}

TEST(ForecastAfter, FollowsTheLastSample) {
  const std::vector<double> ramp = Tabulate([](int64_t step) { return step; }, 200);
  EXPECT_NEAR(ForecastAfter({}, {ramp}).prediction.values[0], 200, 0.01);
}

TEST(ForecastAfter, TrainsOnlyOnTheLatestHistoryOfALongSeries) {
  constexpr int64_t kSteps = 70'000;
  const std::vector<double> values = Tabulate(NoisyWave, kSteps);
  std::vector<int64_t> times_ns(kSteps);
  for (int64_t step = 0; step < kSteps; ++step) times_ns[step] = Second(step);
  for (const Extent history : {Extent{.steps = 4000}, Extent{.duration_ns = 4000 * kSecondNs}}) {
    int reports = 0;  // One follows each part of the replay.
    const Forecast forecast =
        ForecastAfter(Ridge({.history = history}), {values, times_ns}, [&](double) { ++reports; });
    EXPECT_NEAR(reports, 16384.0 / 256, 1);
    EXPECT_EQ(forecast.origin, kSteps);
    EXPECT_EQ(forecast.start_time_ns, Second(kSteps));
    EXPECT_EQ(forecast.state, StreamState::kReady);
    EXPECT_EQ(forecast.prediction.skilful_steps, 32);
    for (int lead = 0; lead < 32; ++lead)
      EXPECT_NEAR(forecast.prediction.values[lead], Wave(kSteps + lead), 0.04);
  }
}

}  // namespace
}  // namespace takens
