#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <future>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "engine/engine.h"
#include "unit/engine/manual_clock.h"

namespace takens {

inline constexpr std::chrono::seconds kPatience{120};

inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

inline double SineAt(size_t step) { return 20 + std::sin(0.25 * static_cast<double>(step)); }

inline std::vector<double> NoisySine(size_t length, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<double> values(length);
  for (size_t i = 0; i < length; ++i) values[i] = SineAt(i) + 0.04 * (random() / 4294967296.0 - 0.5);
  return values;
}

// Quick to train.
inline StreamSettings RidgeSettings(std::string_view /*stream*/ = {}) {
  return {.horizon = {.steps = 8}, .history = {.steps = 512}, .learning = {.method = Method::kRidge}};
}

// Its first fit outlasts any test.
inline StreamSettings EndlessTrainingSettings(std::string_view /*stream*/ = {}) {
  return {
      .learning = {.method = Method::kMlp, .hidden = {256, 256}, .epochs = 100'000, .retrain_every = 2000}};
}

// Keeps all that an engine puts out.
class CollectingSink : public Sink {
 public:
  struct Output {
    std::vector<Forecast> forecasts;
    std::vector<Event> events;
    std::vector<BackfillReport> backfills;
    std::vector<std::string> losses;
    std::thread::id thread;  // Of the last forecast.
  };

  Output Of(const std::string& stream) {
    const std::lock_guard lock(mutex_);
    return outputs_[stream];
  }

  void OnForecast(std::string_view stream, const Forecast& forecast) override {
    if (gate.valid()) gate.wait();
    Update(stream, [&](Output& output) {
      output.forecasts.push_back(forecast);
      output.thread = std::this_thread::get_id();
    });
  }
  void OnEvent(std::string_view stream, const Event& event) override {
    Update(stream, [&](Output& output) { output.events.push_back(event); });
  }
  void OnBackfill(std::string_view stream, const BackfillReport& report) override {
    Update(stream, [&](Output& output) { output.backfills.push_back(report); });
  }
  void OnLoss(std::string_view stream, std::string_view what) override {
    Update(stream, [&](Output& output) { output.losses.emplace_back(what); });
  }

  std::shared_future<void> gate;  // If set, forecasts wait for it.

 private:
  void Update(std::string_view stream, const std::function<void(Output&)>& change) {
    const std::lock_guard lock(mutex_);
    change(outputs_[std::string(stream)]);
  }

  std::mutex mutex_;
  std::map<std::string, Output> outputs_;
};

// Submits one input, and waits until it has been applied.
inline Admission Send(Engine& engine, std::string_view stream, const Samples& samples) {
  const Admission admission = engine.Submit({.stream = stream, .samples = samples});
  engine.Flush();
  EXPECT_TRUE(engine.Drain(kPatience));
  return admission;
}

inline Admission SendValues(Engine& engine, std::string_view stream, std::span<const double> values) {
  return Send(engine, stream, {.values = values});
}

inline bool FinishesTraining(Engine& engine, std::string_view stream) {
  return Eventually([&] { return !engine.Report(stream).value().training; });
}

inline std::optional<Snapshot> ExportNow(Engine& engine, std::string_view stream) {
  const auto promise = std::make_shared<std::promise<std::optional<Snapshot>>>();
  auto snapshot = promise->get_future();
  engine.Export(stream,
                [promise](std::optional<Snapshot> exported) { promise->set_value(std::move(exported)); });
  return snapshot.get();
}

// The largest error of a forecast of NoisySine. Repeating the last value gives at least 0.4.
inline double SineError(const Forecast& forecast) {
  double error = 0;
  for (size_t i = 0; i < forecast.prediction.values.size(); ++i) {
    error = std::max(error, std::abs(forecast.prediction.values[i] - SineAt(forecast.origin + i)));
  }
  return error;
}

inline constexpr double kTrainedSineError = 0.15;

}  // namespace takens
