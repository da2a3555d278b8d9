#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "forecast/prediction.h"
#include "stream/forecast.h"

namespace takens {

// What has happened to a stream's input since its last reset.
struct StreamCounters {
  uint64_t samples = 0;         // All that arrived live.
  uint64_t missing_values = 0;  // NaN, infinite, huge, or a missing-value code.
  uint64_t duplicates = 0;      // For a slot that already had its reading.
  uint64_t late = 0;            // Out of order, and put in their slots.
  uint64_t stray_times = 0;     // Stamped far from their neighbours.
  uint64_t clock_jumps = 0;
  uint64_t rate_changes = 0;
  uint64_t empty_slots = 0;  // Closed with no reading.
  uint64_t glitches = 0;     // Wild readings kept out of the history.
  uint64_t counter_resets = 0;
  uint64_t anomalies = 0;
  uint64_t changes = 0;
  uint64_t backfilled = 0;

  // Calls visit(name, count) for each. `self` may be const.
  template <class Self, class Visitor>
  static void ForEach(Self& self, Visitor visit) {
    visit("samples", self.samples);
    visit("missing_values", self.missing_values);
    visit("duplicates", self.duplicates);
    visit("late", self.late);
    visit("stray_times", self.stray_times);
    visit("clock_jumps", self.clock_jumps);
    visit("rate_changes", self.rate_changes);
    visit("empty_slots", self.empty_slots);
    visit("glitches", self.glitches);
    visit("counter_resets", self.counter_resets);
    visit("anomalies", self.anomalies);
    visit("changes", self.changes);
    visit("backfilled", self.backfilled);
  }

  bool operator==(const StreamCounters&) const = default;
};

struct StreamStatus {
  StreamState state = StreamState::kWarmingUp;
  std::string reason;   // Why it is not ready, or not doing as the settings ask. Empty when all is well.
  double progress = 0;  // Towards being ready, from 0 to 1.
  std::string notice;   // The latest clock jump or change of rate, if any.

  uint64_t origin = 0;
  uint64_t sequence = 0;
  int horizon_steps = 0;
  std::optional<int64_t> step_ns;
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
