#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "series/history.h"
#include "stream/forecast.h"
#include "stream/samples.h"
#include "stream/status.h"

namespace takens {

// The reports of a backfill's parts so far, summed.
struct BackfillProgress {
  uint64_t id = 0;
  BackfillReport report;
};

// The latest slots of a stream's history.
struct HistoryTail {
  std::vector<double> values;
  std::vector<Slot> slots;
  uint64_t end = 0;               // The number of the next slot.
  bool increments = false;        // The stream is a counter.
  std::vector<int64_t> times_ns;  // As in Stream::CalendarTimes.
};

struct StreamReport {
  std::string stream;
  StreamStatus status;
  bool training = false;                     // A job is waiting or running.
  std::optional<BackfillProgress> backfill;  // The latest since the start.
  std::optional<Forecast> forecast;  // From the present models. Only Report gives it, once there is one.
  std::vector<double> levels;        // Of the bands whose coverage the status gives.
  uint64_t receipt = 0;              // The latest applied since the start.
  HistoryTail history;               // As much as Report was asked for.
  bool asleep = false;
};

// What costs next to nothing to know about a stream.
struct StreamSummary {
  std::string_view stream;
  StreamState state = StreamState::kWarmingUp;
  bool has_alarm = false;
};

// For a walk over all streams in order of name, which holds only a few reports at a time.
struct StreamVisitor {
  // Is asked once about each stream, in no set order, while its shard waits. Never from two threads at once.
  std::function<bool(const StreamSummary&)> wants;
  // Gets the report of each that is wanted. Returning false ends the walk.
  std::function<bool(StreamReport&&)> take;
  bool with_forecasts = true;
};

}  // namespace takens
