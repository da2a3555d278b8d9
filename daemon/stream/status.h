#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "forecast/prediction.h"
#include "series/stream_counters.h"
#include "stream/forecast.h"

namespace takens {

struct StreamStatus {
  StreamState state = StreamState::kWarmingUp;
  std::string reason;   // Why it is not ready, or not doing as the settings ask. Empty when all is well.
  double progress = 0;  // Towards being ready, from 0 to 1.
  std::string notice;   // The latest clock jump or change of rate, if any.

  uint64_t origin = 0;
  uint64_t sequence = 0;
  int horizon_steps = 0;
  std::optional<int64_t> step_ns;
  std::string timezone;                 // Of its calendar. Empty without times.
  std::optional<int64_t> last_time_ns;  // Of the latest slot.
  std::optional<double> last_value;     // The latest reading.
  uint64_t history_steps = 0;           // Slots kept,
  uint64_t observed_steps = 0;          // and how many of them hold a reading.

  std::vector<Alarm> alarms;
  bool anomaly = false;
  bool changing = false;
  Accuracy accuracy;
  StreamCounters counters;
};

}  // namespace takens
