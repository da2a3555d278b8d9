#include "engine/engine.h"

#include <gmock/gmock.h>

#include "analysis/backtest.h"
#include "unit/engine/support.h"

namespace takens {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int64_t kSecond = 1'000'000'000;
constexpr std::array<double, 1> kOne = {1};

std::vector<int64_t> Seconds(int64_t first, size_t count) {
  std::vector<int64_t> times_ns(count);
  for (int64_t& time_ns : times_ns) time_ns = first++ * kSecond;
  return times_ns;
}

class EngineTest : public testing::Test {
 protected:
  CollectingSink sink;
  ManualClock clock;
  Engine engine{{.threads = 2}, RidgeSettings, sink, nullptr, clock};
  const std::vector<double> sine = NoisySine(400);
};

TEST_F(EngineTest, CreatesStreamsOnFirstSightAndForecastsOnceForEachInput) {
  SendValues(engine, "b", std::span(sine).first(20));
  SendValues(engine, "a", std::span(sine).first(30));
  SendValues(engine, "b", std::span(sine).subspan(20, 5));

  EXPECT_THAT(sink.Of("b").forecasts,
              ElementsAre(Field(&Forecast::origin, 20), Field(&Forecast::origin, 25)));
  EXPECT_THAT(engine.ReportAll(),
              ElementsAre(Field(&StreamReport::stream, "a"), Field(&StreamReport::stream, "b")));
  EXPECT_EQ(engine.Report("b")->forecast->sequence, 2);
  EXPECT_FALSE(engine.Report("c"));
  EXPECT_EQ(engine.counters().samples, 55);
  EXPECT_EQ(engine.counters().forecasts, 3);
}

TEST_F(EngineTest, TrainsWithoutMoreInput) {
  SendValues(engine, "a", sine);
  ASSERT_TRUE(FinishesTraining(engine, "a"));
  EXPECT_LT(SineError(*engine.Report("a")->forecast), kTrainedSineError);
  EXPECT_TRUE(
      Eventually([&] { return engine.counters().running_jobs + engine.counters().waiting_jobs == 0; }));
}

TEST_F(EngineTest, MeasuresLatencyFromAnInputsArrival) {
  clock.Advance(std::chrono::nanoseconds(kLatencyBoundsNs[3] + 1));
  for (const int64_t arrival_ns : {0, 1}) Send(engine, "a", {.values = kOne, .arrival_ns = arrival_ns});

  EXPECT_EQ(engine.counters().latencies, (decltype(EngineCounters::latencies){0, 0, 0, 1, 1}));
  EXPECT_EQ(engine.counters().latency_sum_ns, 2 * kLatencyBoundsNs[3] + 1);
}

TEST_F(EngineTest, ALongInputGivesWhatAStreamGivesForItWholeLiveAndInReplay) {
  const std::vector<double> values = NoisySine(3 * kLivePolicy.slice_samples + 5);
  const std::vector<int64_t> times_ns = Seconds(0, values.size());
  const Samples samples{values, times_ns, /*reset=*/true, /*arrival_ns=*/kSecond};
  Stream whole(RidgeSettings());
  std::vector<Event> events;
  whole.Add(samples, events);
  Forecast expected;
  whole.Predict(expected);

  engine.Replay({.stream = "replayed", .samples = samples});
  Send(engine, "live", samples);
  EXPECT_THAT(sink.Of("live").forecasts, ElementsAre(expected));
  EXPECT_EQ(engine.Report("replayed")->forecast, expected);
}

TEST_F(EngineTest, RefusesAndCountsMalformedInputs) {
  EXPECT_EQ(SendValues(engine, "", kOne), Admission::kEmptyName);
  EXPECT_EQ(SendValues(engine, std::string(kMaxStreamNameBytes + 1, 'x'), kOne), Admission::kLongName);
  EXPECT_EQ(SendValues(engine, std::string("a\0b", 3), kOne), Admission::kZeroInName);
  EXPECT_EQ(Send(engine, "a", {kOne, Seconds(0, 2)}), Admission::kUnevenTimes);
  EXPECT_EQ(SendValues(engine, std::string(kMaxStreamNameBytes, 'x'), kOne), Admission::kAccepted);

  EXPECT_EQ(engine.counters().malformed_inputs, 4);
  EXPECT_EQ(engine.counters().refused_samples, 4);
  EXPECT_EQ(engine.counters().streams, 1);
}

TEST_F(EngineTest, ResetRestartsTheOriginAndNotTheSequence) {
  SendValues(engine, "a", sine);
  Send(engine, "a", {.reset = true});
  EXPECT_FALSE(engine.Report("a")->forecast);
  SendValues(engine, "a", std::span(sine).first(20));

  EXPECT_EQ(sink.Of("a").forecasts.back().origin, 20);
  EXPECT_EQ(sink.Of("a").forecasts.back().sequence, 2);
}

TEST_F(EngineTest, ForgettingAnUnknownStreamCreatesNothing) {
  Send(engine, "a", {.reset = true});
  EXPECT_EQ(engine.counters().streams, 0);
}

TEST_F(EngineTest, NewSettingsReachOldAndNewStreamsAndKeepTheHistory) {
  SendValues(engine, "old", sine);
  engine.Reconfigure([](std::string_view stream) {
    StreamSettings settings = RidgeSettings();
    settings.horizon.steps = stream == "old" ? 3 : 5;
    return settings;
  });
  SendValues(engine, "new", sine);

  EXPECT_EQ(engine.Report("old")->status.history_steps, sine.size());
  EXPECT_THAT(engine.Report("old")->forecast->prediction.values, SizeIs(3));
  EXPECT_THAT(sink.Of("new").forecasts.at(0).prediction.values, SizeIs(5));
}

TEST_F(EngineTest, SumsTheReportsOfOneBackfill) {
  const auto backfill = [&](uint64_t id, int64_t first, size_t count) {
    engine.Submit({.kind = InputKind::kBackfill,
                   .stream = "a",
                   .samples = {std::span(sine).subspan(first, count), Seconds(first, count)},
                   .backfill_id = id});
    engine.Drain(kPatience);
    return engine.Report("a")->backfill.value();
  };
  Send(engine, "a", {std::span(sine).subspan(300), Seconds(300, 100)});
  backfill(7, 200, 110);
  const BackfillProgress both = backfill(7, 100, 100);

  EXPECT_EQ(both.id, 7);
  EXPECT_EQ(both.report, (BackfillReport{.kept = 200, .overlapping = 10}));
  EXPECT_EQ(backfill(8, 50, 50).report.kept, 50);
  EXPECT_THAT(sink.Of("a").backfills, SizeIs(3));
}

TEST_F(EngineTest, TicksReachOnlyASilentStreamAndOnlyOnce) {
  const auto send_each_second = [&](const char* stream, int64_t first) {
    for (int64_t i = first; i < first + 200; ++i) {
      Send(engine, stream, {std::span(sine).subspan(i - first, 1), Seconds(i, 1), false, i * kSecond});
    }
  };
  send_each_second("silent", 0);
  send_each_second("live", 9800);
  for (int i = 0; i < 3; ++i) {
    engine.Tick(10'000 * kSecond + i);
    engine.Drain(kPatience);
  }

  const auto stale = Field(&Event::kind, EventKind::kStale);
  EXPECT_THAT(sink.Of("silent").events, testing::Contains(stale).Times(1));
  EXPECT_THAT(sink.Of("live").events, testing::Contains(stale).Times(0));
}

TEST_F(EngineTest, AStreamMovesToAnotherEngineWithItsModels) {
  SendValues(engine, "a", sine);
  ASSERT_TRUE(FinishesTraining(engine, "a"));
  const Forecast before = *engine.Report("a")->forecast;

  Engine other({}, RidgeSettings, sink);
  other.Import(ExportNow(engine, "a").value());
  engine.Drop("a");
  other.Drain(kPatience);

  EXPECT_EQ(other.Report("a")->forecast, before);
  EXPECT_FALSE(engine.Report("a"));
  EXPECT_FALSE(ExportNow(engine, "a"));
}

TEST_F(EngineTest, AStreamHeardOnceIsKeptAsItsInputAndNobodyCanTell) {
  Stream expected(RidgeSettings());
  std::vector<Event> events;
  const auto expect_same_after = [&](const Samples& samples) {
    expected.Add(samples, events);
    Send(engine, "a", samples);
    Forecast forecast;
    expected.Predict(forecast);
    EXPECT_EQ(sink.Of("a").forecasts.back(), forecast);
    EXPECT_EQ(engine.Report("a")->forecast, forecast);
  };
  expect_same_after({std::span(sine).first(3)});

  engine.Import(ExportNow(engine, "a").value());
  engine.Reconfigure(RidgeSettings);
  engine.Drain(kPatience);
  const Snapshot snapshot = ExportNow(engine, "a").value();
  EXPECT_LT(snapshot.series.size() + snapshot.models.size(), 64);
  expect_same_after({std::span(sine).subspan(3, 2)});
}

TEST_F(EngineTest, AnImportedStreamSkipsForecastsAndTakesThePresentSettings) {
  for (const size_t steps : {3, 100}) {
    const std::string name = std::to_string(steps);
    Send(engine, name, {std::span(sine).first(steps)});
    Snapshot snapshot = ExportNow(engine, name).value();
    snapshot.skipped_forecasts = 5;
    Engine other({}, [](std::string_view) { return StreamSettings{.horizon = {.steps = 3}}; }, sink);
    other.Import(snapshot);
    other.Configure(name);
    Send(other, name, {std::span(sine).subspan(steps, 1)});

    EXPECT_EQ(sink.Of(name).forecasts.back().sequence, 7);
    EXPECT_EQ(other.Report(name)->status.horizon_steps, 3);
  }
}

TEST_F(EngineTest, ABarrierIsPassedOnceTheOutputIsOut) {
  std::promise<void> opening;
  sink.gate = opening.get_future().share();
  engine.Submit({.stream = "a", .samples = {std::span(sine).first(20)}});
  const std::function<bool()> passed = engine.Barrier(std::vector<std::string>{"a", "unknown"});
  EXPECT_FALSE(passed());
  opening.set_value();

  ASSERT_TRUE(Eventually(passed));
  EXPECT_EQ(sink.Of("a").forecasts.size(), 1);
}

TEST_F(EngineTest, UnreadableModelsCostOnlyTheModels) {
  SendValues(engine, "a", sine);
  Snapshot snapshot = ExportNow(engine, "a").value();
  snapshot.models.pop_back();
  engine.Import(snapshot);
  snapshot.stream = "b";
  snapshot.series.pop_back();
  engine.Import(snapshot);
  engine.Drain(kPatience);

  EXPECT_EQ(engine.Report("a")->status.history_steps, sine.size());
  EXPECT_THAT(sink.Of("a").losses, ElementsAre(HasSubstr("retrains")));
  EXPECT_EQ(engine.Report("b")->status.history_steps, 0);
  EXPECT_THAT(sink.Of("b").losses, ElementsAre(HasSubstr("afresh")));
  EXPECT_EQ(engine.counters().damaged_streams, 2);
}

TEST_F(EngineTest, ReplayIsSilentAndSkipsWhatTheStreamHasTaken) {
  for (const uint64_t position : {4, 5, 5, 3, 9}) {
    engine.Replay({.stream = "a", .samples = {std::span(sine).first(20)}, .position = position});
  }
  engine.Replay({.kind = InputKind::kDrop, .stream = "a", .position = 8});
  engine.Drain(kPatience);

  EXPECT_EQ(engine.Report("a")->status.origin, 60);
  EXPECT_EQ(engine.Report("a")->status.sequence, 3);
  EXPECT_EQ(ExportNow(engine, "a")->position, 9);
  EXPECT_THAT(sink.Of("a").forecasts, IsEmpty());
}

TEST(EngineLimit, OneShotNamesGiveWayAndWarmStreamsNever) {
  CollectingSink sink;
  Engine engine({.threads = 2, .lockstep = true, .max_streams = 3}, RidgeSettings, sink);
  const std::vector<double> sine = NoisySine(400);
  SendValues(engine, "a", sine);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(SendValues(engine, std::to_string(i), kOne), Admission::kAccepted);
  EXPECT_EQ(engine.counters().evicted_streams, 98);
  size_t logged = 0;
  for (int i = 0; i < 100; ++i) logged += sink.Of(std::to_string(i)).losses.size();
  EXPECT_EQ(logged, 98);

  SendValues(engine, "b", sine);
  SendValues(engine, "c", sine);
  EXPECT_EQ(SendValues(engine, "d", kOne), Admission::kTooManyStreams);
  EXPECT_EQ(engine.counters().over_limit_inputs, 1);
  EXPECT_EQ(engine.Report("a")->status.origin, sine.size());

  Send(engine, "b", {.reset = true});
  EXPECT_EQ(SendValues(engine, "d", kOne), Admission::kAccepted);
  EXPECT_FALSE(engine.Report("b"));
}

TEST(EngineLimit, AColdStreamGivesWayOnlyAfterASilence) {
  CollectingSink sink;
  ManualClock clock;
  Engine engine({.lockstep = true, .max_streams = 1}, RidgeSettings, sink, nullptr, clock);
  for (int i = 0; i < 2; ++i) SendValues(engine, "a", kOne);
  clock.Advance(std::chrono::milliseconds(4999));
  EXPECT_EQ(SendValues(engine, "b", kOne), Admission::kTooManyStreams);
  clock.Advance(std::chrono::milliseconds(1));
  EXPECT_EQ(SendValues(engine, "b", kOne), Admission::kAccepted);
}

TEST(EngineLimit, WithNowhereToSleepALoweredLimitEvictsNoRestoredStream) {
  CollectingSink sink;
  Engine former({.lockstep = true}, RidgeSettings, sink);
  Engine engine({.lockstep = true, .max_streams = 1}, RidgeSettings, sink);
  for (const char* stream : {"a", "b"}) {
    SendValues(former, stream, NoisySine(20));
    engine.Import(ExportNow(former, stream).value());
  }
  engine.Drain(kPatience);
  EXPECT_EQ(SendValues(engine, "c", kOne), Admission::kTooManyStreams);
  EXPECT_EQ(engine.counters().streams, 2);
}

TEST(EngineLimit, AStreamFromAnotherWorkerIsSilentOnlySinceItCame) {
  CollectingSink sink;
  ManualClock clock;
  Engine former({.lockstep = true}, RidgeSettings, sink);
  Engine engine({.lockstep = true, .forget_after_ns = 10'000'000'000}, RidgeSettings, sink, nullptr, clock);
  const auto pass = [&](int seconds) {
    for (; seconds > 0; --seconds) {
      clock.Advance(std::chrono::seconds(1));
      engine.Tick(clock.UnixTime().count());
      engine.Tend({});
    }
    engine.Drain(kPatience);
  };
  SendValues(former, "a", NoisySine(20));
  pass(100);
  engine.Import(ExportNow(former, "a").value());
  pass(9);
  EXPECT_TRUE(engine.Report("a"));
  pass(1);
  EXPECT_FALSE(engine.Report("a"));
}

TEST(EngineLockstep, EqualsTheBacktestHoweverSamplesAreBatched) {
  const std::vector<double> values = NoisySine(600);
  StreamSettings settings{.horizon = {.steps = 8}};
  std::map<uint64_t, Prediction> expected;
  Backtest(settings, {values}, {.from = 1, .on_forecast = [&](const Forecast& forecast, auto /*actuals*/) {
                                  expected[forecast.origin] = forecast.prediction;
                                }});

  CollectingSink sink;
  Engine engine({.threads = 2, .lockstep = true}, [&](auto /*stream*/) { return settings; }, sink);
  std::mt19937 random(5);
  for (const size_t largest : {1, 9, 600}) {
    const std::string stream = std::to_string(largest);
    size_t batches = 0;
    for (std::span rest(values); !rest.empty(); ++batches) {
      const size_t count = std::min<size_t>(1 + random() % largest, rest.size());
      engine.Submit({.stream = stream, .samples = {rest.first(count)}});
      engine.Flush();
      rest = rest.subspan(count);
    }
    engine.Drain(kPatience);

    const std::vector<Forecast> forecasts = sink.Of(stream).forecasts;
    EXPECT_THAT(forecasts, SizeIs(batches));
    for (const Forecast& forecast : forecasts) {
      ASSERT_EQ(forecast.prediction, expected.at(forecast.origin)) << stream << " at " << forecast.origin;
    }
  }
}

}  // namespace
}  // namespace takens
