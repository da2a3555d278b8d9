#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "forecast/prediction.h"

namespace takens {

enum class StreamState : uint8_t { kWarmingUp, kReady, kStale };

enum class AlarmSide : uint8_t { kAbove, kBelow };
enum class AlarmState : uint8_t { kUnknown, kClear, kFiring };

// When a limit will first be passed, supposing that it is: the median and the central 80%.
struct Crossing {
  struct Moment {
    int step = 0;  // Ahead of the origin. 0 means that the latest reading is already past the limit.
    std::optional<int64_t> time_ns;

    bool operator==(const Moment&) const = default;
  };

  Moment likely;
  Moment earliest;
  Moment latest;

  bool operator==(const Crossing&) const = default;
};

struct Alarm {
  AlarmSide side = AlarmSide::kAbove;
  double limit = 0;
  AlarmState state = AlarmState::kUnknown;
  double probability = 0;            // Of passing the limit within the horizon. 0 while unknown.
  std::optional<Crossing> crossing;  // Absent when the probability is 0.

  bool operator==(const Alarm&) const = default;
};

// What a stream publishes. Every number in it is finite.
struct Forecast {
  uint64_t origin = 0;                   // Grid slots so far, gaps included. Restarts on a reset.
  uint64_t sequence = 0;                 // Forecasts that have fallen due, from 1. Never restarts.
  std::optional<int64_t> start_time_ns;  // Of step 1.
  std::optional<int64_t> step_ns;
  StreamState state = StreamState::kWarmingUp;
  Prediction prediction;
  std::vector<Alarm> alarms;  // One for each limit that is set: above, then below.
  bool anomaly = false;       // An anomaly event has started and not ended.
  bool changing = false;      // Likewise, a change of dynamics.

  bool operator==(const Forecast&) const = default;
};

}  // namespace takens
