#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "engine/engine.h"
#include "unit/engine/support.h"

namespace {

thread_local uint64_t allocations_on_this_thread = 0;

}  // namespace

// Not inlined, or the compiler would see free() meet new.
[[gnu::noinline]] void* operator new(size_t size) {
  ++allocations_on_this_thread;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace takens {
namespace {

class CountingSink : public CollectingSink {
 public:
  void OnForecast(std::string_view /*stream*/, const Forecast& /*forecast*/) override {
    forecasts_on_caller += std::this_thread::get_id() == caller_;
  }

  std::atomic<int> forecasts_on_caller = 0;

 private:
  const std::thread::id caller_ = std::this_thread::get_id();
};

TEST(EngineThreads, ASampleForAnIdleShardNeedsNoHopAndNoAllocation) {
  CountingSink sink;
  const auto rarely_refitted = [](auto /*stream*/) {
    StreamSettings settings = RidgeSettings();
    settings.learning.retrain_every = 2000;
    return settings;
  };
  Engine engine({.threads = 2}, rarely_refitted, sink);
  const std::vector<double> sine = NoisySine(3900);
  const auto send_singly = [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) SendValues(engine, "a", std::span(sine).subspan(i, 1));
  };
  SendValues(engine, "a", std::span(sine).first(2000));
  ASSERT_TRUE(FinishesTraining(engine, "a"));
  send_singly(2000, 3000);

  const int forecasts_before = sink.forecasts_on_caller;
  const uint64_t allocations_before = allocations_on_this_thread;
  send_singly(3000, 3900);
  EXPECT_EQ(allocations_on_this_thread - allocations_before, 0);
  EXPECT_EQ(sink.forecasts_on_caller - forecasts_before, 900);
}

TEST(EngineThreads, EachStreamKeepsItsOrderAmongSendersQueriesAndTraining) {
  constexpr int kSenders = 3;
  constexpr int kStreamsEach = 4;
  CollectingSink sink;
  ManualClock clock;  // So that no input is ever late.
  Engine engine({.threads = 3, .training_cores = 2}, RidgeSettings, sink, nullptr, clock);
  const std::vector<double> sine = NoisySine(300);
  const auto name = [](int sender, int stream) { return std::to_string(sender * kStreamsEach + stream); };
  {
    std::vector<std::jthread> senders;
    senders.reserve(kSenders);
    for (int sender = 0; sender < kSenders; ++sender) {
      senders.emplace_back([&, sender] {
        std::mt19937 random(sender);
        for (size_t i = 0; i < sine.size(); ++i) {
          for (int stream = 0; stream < kStreamsEach; ++stream) {
            engine.Submit({.stream = name(sender, stream), .samples = {std::span(sine).subspan(i, 1)}});
            if (random() % 8 == 0) engine.Flush();
          }
          if (i % 50 == 0) engine.Reconfigure(RidgeSettings);
          if (i % 20 == 0) ExportNow(engine, name(0, 0));
          if (i % 30 == 0) engine.ReportAll();
        }
      });
    }
  }
  ASSERT_TRUE(engine.Drain(kPatience));

  for (int stream = 0; stream < kSenders * kStreamsEach; ++stream) {
    const std::vector<Forecast> forecasts = sink.Of(name(0, stream)).forecasts;
    ASSERT_EQ(forecasts.size(), sine.size());
    for (size_t i = 0; i < forecasts.size(); ++i) ASSERT_EQ(forecasts[i].origin, i + 1);
    EXPECT_EQ(engine.Report(name(0, stream))->status.last_value, sine.back());
  }
}

TEST(EngineThreads, AStuckShardSlowsItsSenderAlertsTheWatchdogAndLosesNothing) {
  constexpr int kInputs = 1200;
  CollectingSink sink;
  std::promise<void> release;
  sink.gate = release.get_future();
  Engine engine({}, RidgeSettings, sink);
  const std::vector<double> sine = NoisySine(2000);
  std::atomic<int> sent = 0;
  std::jthread sender([&] {
    for (; sent < kInputs; ++sent) {
      engine.Submit({.stream = "a", .samples = {sine}});
      engine.Flush();
    }
  });

  EXPECT_TRUE(Eventually([&] {
    return !engine.MadeProgress() &&
           engine.counters().queued_inputs * (sine.size() + 2) >= kLivePolicy.queue_capacity;
  }));
  EXPECT_FALSE(engine.Drain({}));
  EXPECT_LT(sent, kInputs / 4);
  release.set_value();
  sender.join();
  ASSERT_TRUE(engine.Drain(kPatience));

  EXPECT_EQ(engine.Report("a")->status.origin, kInputs * sine.size());
  EXPECT_GT(engine.counters().input_waits, 0);
  EXPECT_TRUE(engine.MadeProgress() && engine.MadeProgress());
}

TEST(EngineThreads, ServesDuringTrainingAndAbandonsItForAResetOrAStop) {
  CollectingSink sink;
  Engine engine({}, EndlessTrainingSettings, sink);
  const std::vector<double> sine = NoisySine(2000);
  const auto is_training = [&] { return engine.counters().running_jobs > 0; };
  SendValues(engine, "a", sine);
  ASSERT_TRUE(Eventually(is_training));
  SendValues(engine, "a", std::span(sine).first(1));
  EXPECT_EQ(sink.Of("a").forecasts.back().origin, 2001);

  Send(engine, "a", {.reset = true});
  EXPECT_TRUE(Eventually([&] { return !is_training(); }));

  SendValues(engine, "a", sine);
  ASSERT_TRUE(Eventually(is_training));
  engine.Stop();
  EXPECT_FALSE(is_training());
  EXPECT_EQ(engine.Report("a")->status.origin, 2000);
}

TEST(EngineThreads, LockstepTrainingAnswersQueriesAndTheWatchdogAndStops) {
  CollectingSink sink;
  Engine engine({.lockstep = true}, EndlessTrainingSettings, sink);
  const std::vector<double> sine = NoisySine(2000);
  SendValues(engine, "a", std::span(sine).first(3));
  engine.Submit({.stream = "a", .samples = {std::span(sine).subspan(3)}});
  engine.Flush();

  ASSERT_TRUE(Eventually([&] { return engine.Report("a")->training; }));
  EXPECT_EQ(engine.Report("a")->status.origin, 3);
  EXPECT_EQ(engine.Report("a")->forecast, sink.Of("a").forecasts.back());
  engine.MadeProgress();
  EXPECT_TRUE(Eventually([&] { return engine.MadeProgress(); }));

  engine.Stop();
  EXPECT_FALSE(ExportNow(engine, "a")) << "half an input must never be saved";
}

}  // namespace
}  // namespace takens
