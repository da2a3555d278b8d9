#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "events/alarm.h"
#include "forecast/prediction.h"

namespace takens {

enum class StreamState : uint8_t { kWarmingUp, kReady, kStale };

// What a stream publishes. Every number in it is finite.
struct Forecast {
  uint64_t origin = 0;                   // Grid slots so far, gaps included. Restarts on a reset.
  uint64_t sequence = 0;                 // Forecasts that have fallen due, from 1. Never restarts.
  std::optional<int64_t> start_time_ns;  // Of step 1.
  std::optional<int64_t> step_ns;
  StreamState state = StreamState::kWarmingUp;
  Prediction prediction;
  std::vector<Alarm> alarms;      // One for each limit that is set: above, then below.
  bool anomaly = false;           // An anomaly event has started and not ended.
  bool changing = false;          // Likewise, a change of dynamics.
  std::vector<int64_t> times_ns;  // Of each step, only if they are unevenly spaced.

  bool operator==(const Forecast&) const = default;
};

}  // namespace takens
