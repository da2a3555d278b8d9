#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "stream/stream.h"

namespace takens {

struct BacktestOptions {
  // Forecasts are made at the origins from, from + every, ... up to the series' length, apart from any
  // before its first reading. These two never change what is learned.
  std::optional<uint64_t> from;   // By default a quarter of the way in.
  std::optional<uint64_t> every;  // By default 1 if on_forecast is set, and otherwise for about 500 origins.
  // Called in order of origin. `actuals` has an entry for each step: what was read, or NaN if unknown.
  std::function<void(const Forecast& forecast, std::span<const double> actuals)> on_forecast;
  // Called every few hundred samples with the share of them that is done.
  std::function<void(double share)> on_progress;

  // The report keeps examples of the forecasts in this many of the latest steps.
  uint64_t example_steps = 0;
};

// Mean absolute errors over the outcomes that are known and not glitches; 0 if there are none.
struct ErrorScore {
  uint64_t outcomes = 0;
  double error = 0;
  double naive_error = 0;        // Of the naive model that did best, at each lead.
  std::vector<double> coverage;  // The share of outcomes inside each band of the settings' levels.

  // 1 is perfect, 0 is as good as naive, and below 0 is worse. Absent if naive made no error.
  std::optional<double> skill() const {
    return naive_error > 0 ? std::optional(1 - error / naive_error) : std::nullopt;
  }
};

// How one limit's alarm would have done, from the first origin on.
struct AlarmScore {
  struct Moment {
    uint64_t origin = 0;
    std::optional<int64_t> time_ns;
  };
  // One spell of firing.
  struct Firing {
    Moment start;
    std::optional<Moment> end;  // Absent if it was still firing when the series ended.
    bool came_true = false;     // A reading passed the limit while it fired.
  };
  // The readings passing the limit, after at least a horizon inside it.
  struct Breach {
    Moment at;
    uint64_t warning_steps = 0;  // For how long the alarm had been firing. 0 is a miss.
  };

  AlarmSide side = AlarmSide::kAbove;
  double limit = 0;
  std::vector<Firing> firings;
  std::vector<Breach> breaches;
};

struct BacktestReport {
  uint64_t length = 0;  // Of the series, in grid slots.
  uint64_t from = 0;
  uint64_t every = 0;
  uint64_t forecasts = 0;
  ErrorScore overall;
  std::vector<ErrorScore> by_lead;  // From lead 1.
  std::vector<AlarmScore> alarms;
  std::vector<Event> events;      // All of them, from the start of the series.
  std::deque<Forecast> examples;  // In order, each starting after the one before has ended.
  StreamStatus status;            // At the end.
};

// Both replay the samples through the daemon's own stream, in lockstep. They throw InvalidSettings if the
// settings or options are wrong or do not suit the samples, and std::runtime_error if there is no reading.
BacktestReport Backtest(const StreamSettings& settings, const Samples& samples,
                        const BacktestOptions& options = {});
}  // namespace takens
