#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

#include "forecast/due_jobs.h"
#include "stream/stream.h"
#include "text/duration.h"
#include "unit/signals.h"

namespace takens {

inline constexpr int64_t kTodayNs = 1'798'761'600 * kSecondNs;  // A midnight.

// A value for each step from 0.
using Signal = std::function<double(int64_t)>;

inline int64_t Second(double second) { return kTodayNs + std::llround(second * kSecondNs); }

inline double NoisyWave(int64_t step) { return Wave(step) + 0.02 * Noise(step); }

inline bool IsFinite(const Forecast& forecast) {
  const auto finite = [](const std::vector<double>& curve) {
    return std::ranges::all_of(curve, [](double value) { return std::isfinite(value); });
  };
  return finite(forecast.prediction.values) &&
         std::ranges::all_of(forecast.prediction.bands,
                             [&](const Band& band) { return finite(band.lower) && finite(band.upper); }) &&
         std::ranges::all_of(forecast.alarms,
                             [](const Alarm& alarm) { return std::isfinite(alarm.probability); });
}

// An untrained stream, from what Archive::Save gave.
inline Stream LoadSeries(std::string_view bytes, Training training, Catalogue catalogue = BuiltInCatalogue) {
  Stream stream({}, training, catalogue);
  Archive::Load(bytes, stream);
  return stream;
}

// A stream and what it has said. Under Training::kByJobs nothing trains it, which is quick.
struct Rig {
  explicit Rig(StreamSettings settings = {}, Training training = Training::kLockstep)
      : stream((Validate(settings), std::move(settings)), training) {}

  bool Add(double value) { return stream.Add({{&value, 1}, {}, false, arrival_ns}, events); }
  bool Add(double value, int64_t time_ns) {
    return stream.Add({{&value, 1}, {&time_ns, 1}, false, arrival_ns}, events);
  }
  void Run(const Signal& signal, int64_t first, int64_t end) {
    for (int64_t step = first; step < end; ++step) Add(signal(step));
  }
  // Stamped a second apart.
  void RunTimed(const Signal& signal, int64_t first, int64_t end) {
    for (int64_t step = first; step < end; ++step) Add(signal(step), Second(step));
  }
  void RunJobs() { RunDueJobs(stream); }

  Forecast Predict() const {
    Forecast forecast;
    stream.Predict(forecast);
    return forecast;
  }
  // The forecast's mean absolute error, if `next` is the step that comes next.
  double Error(const Signal& signal, int64_t next) const {
    const std::vector<double> values = Predict().prediction.values;
    double sum = 0;
    for (double value : values) sum += std::abs(value - signal(next++));
    return sum / values.size();
  }
  double BandWidth() const {
    const Band band = Predict().prediction.bands.back();
    return band.upper.back() - band.lower.back();
  }
  Alarm alarm() const { return Predict().alarms.at(0); }
  StreamCounters counters() const { return stream.status().counters; }
  int64_t Starts(EventKind kind) const {
    return std::ranges::count_if(events,
                                 [&](const Event& event) { return event.kind == kind && !event.ended; });
  }
  int64_t Ends(EventKind kind) const {
    return std::ranges::count_if(events,
                                 [&](const Event& event) { return event.kind == kind && event.ended; });
  }
  int64_t Slots(Slot slot) const { return std::ranges::count(stream.history().slots(), slot); }

  Stream stream;
  std::vector<Event> events;
  std::optional<int64_t> arrival_ns;
};

// Settings under which the stream is quick to train.
inline StreamSettings Ridge(StreamSettings settings = {}) {
  settings.learning.method = Method::kRidge;
  return settings;
}

}  // namespace takens
