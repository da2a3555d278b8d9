#include <gtest/gtest.h>

#include "engine/job_price.h"
#include "unit/engine/support.h"

namespace takens {
namespace {

using namespace std::chrono_literals;

// Holds the shard in a stream's first forecast until what `queue` submits has waited this long.
void Stall(Engine& engine, CollectingSink& sink, ManualClock& clock, const std::function<void()>& queue,
           std::chrono::nanoseconds wait = 1001ms) {
  std::promise<void> release;
  sink.gate = release.get_future();
  engine.Submit({.stream = "plug", .samples = {NoisySine(2000)}});
  engine.Flush();
  EXPECT_TRUE(Eventually([&] { return engine.counters().forecasts > 0; }));
  queue();
  clock.Advance(wait);
  release.set_value();
  EXPECT_TRUE(engine.Drain(kPatience));
}

void SubmitSingly(Engine& engine, std::string_view stream, size_t count) {
  for (const double& value : NoisySine(count)) engine.Submit({.stream = stream, .samples = {{&value, 1}}});
}

TEST(Overload, ALateStreamLearnsEverySampleAndPublishesOnlyItsNewestForecast) {
  CollectingSink sink;
  ManualClock clock;
  Engine engine({}, RidgeSettings, sink, nullptr, clock);
  Stall(engine, sink, clock, [&] { SubmitSingly(engine, "a", 300); });

  const std::vector<Forecast> forecasts = sink.Of("a").forecasts;
  ASSERT_EQ(forecasts.size(), 1);
  EXPECT_EQ(forecasts[0].origin, 300);
  EXPECT_EQ(forecasts[0].sequence, 300);
  EXPECT_EQ(engine.counters().skipped_forecasts, 299);
  EXPECT_EQ(engine.Report("a")->status.observed_steps, 300);

  SubmitSingly(engine, "a", 3);
  ASSERT_TRUE(engine.Drain(kPatience));
  EXPECT_EQ(sink.Of("a").forecasts.size(), 4) << "having caught up, it skips nothing";
}

TEST(Overload, TheNewestForecastIsPublishedEvenIfTheLastInputBringsNone) {
  CollectingSink sink;
  ManualClock clock;
  Engine engine({}, RidgeSettings, sink, nullptr, clock);
  Stall(engine, sink, clock, [&] {
    for (const char* stream : {"kept", "reset"}) SubmitSingly(engine, stream, 20);
    engine.Submit({.stream = "reset", .samples = {.reset = true}});
    engine.Reconfigure(RidgeSettings);
  });

  ASSERT_EQ(sink.Of("kept").forecasts.size(), 1);
  EXPECT_EQ(sink.Of("kept").forecasts[0].sequence, 20);
  EXPECT_TRUE(sink.Of("reset").forecasts.empty());
  EXPECT_EQ(engine.counters().skipped_forecasts, 19 + 20);
}

TEST(Overload, AWaitOfOneSecondSkipsNothing) {
  CollectingSink sink;
  ManualClock clock;
  Engine engine({}, RidgeSettings, sink, nullptr, clock);
  Stall(engine, sink, clock, [&] { SubmitSingly(engine, "a", 300); }, 1000ms);
  EXPECT_EQ(sink.Of("a").forecasts.size(), 300);
}

TEST(Overload, LockstepSkipsNothing) {
  CollectingSink sink;
  ManualClock clock;
  Engine engine({.lockstep = true}, RidgeSettings, sink, nullptr, clock);
  Stall(engine, sink, clock, [&] { SubmitSingly(engine, "a", 300); });
  EXPECT_EQ(sink.Of("a").forecasts.size(), 300);
  EXPECT_EQ(engine.counters().skipped_forecasts, 0);
}

TEST(Overload, ASlowStreamIsServedBetweenTheSlicesOfALongInput) {
  struct OrderedSink : CollectingSink {
    void OnForecast(std::string_view stream, const Forecast& forecast) override {
      CollectingSink::OnForecast(stream, forecast);
      order += std::string(stream) + " ";
    }
    std::string order;
  } sink;
  Engine* running = nullptr;
  // A stream's settings are asked for as it is admitted, and again as its first input begins.
  int asked = 0;
  const auto settings = [&](std::string_view stream) {
    if (stream == "long" && ++asked == 2) SubmitSingly(*running, "slow", 1);
    return RidgeSettings();
  };
  Engine engine({}, settings, sink);
  running = &engine;
  SendValues(engine, "long", NoisySine(20'000));
  EXPECT_EQ(sink.order, "slow long ");
}

Stream WithCheapModels(const std::vector<double>& values) {
  Stream stream({});
  std::vector<Event> events;
  stream.Add({values}, events);
  EXPECT_EQ(JobPrice(stream, JobCost::kCheap), 0);
  const std::unique_ptr<TrainingJob> job = stream.TakeJob(JobCost::kCheap);
  job->Run([] { return true; });
  stream.Adopt(*job);
  EXPECT_GT(JobPrice(stream, JobCost::kCheap), 0);
  return stream;
}

TEST(JobPrice, CostlyModelsAreABargainOnlyForANonlinearSignal) {
  std::vector<double> chaos(18, 1.2);  // Mackey and Glass's.
  for (size_t i = 0; chaos.size() < 3000; ++i) {
    chaos.push_back(0.9 * chaos.back() + 0.2 * chaos[i] / (1 + std::pow(chaos[i], 10)));
  }
  std::mt19937 random(1);
  std::vector<double> noise(chaos.size());
  std::ranges::generate(noise, [&] { return random() / 4294967296.0; });

  const auto price = [](const auto& values) { return JobPrice(WithCheapModels(values), JobCost::kCostly); };
  EXPECT_LT(20 * price(chaos), price(noise));
  EXPECT_LT(2 * price(chaos), price(NoisySine(chaos.size())));
}

}  // namespace
}  // namespace takens
