#include "analysis/gridded.h"

#include <cmath>

#include "stream/stream.h"

namespace takens {

std::vector<double> Gridded::Readings() const {
  std::vector<double> readings = values;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] != Slot::kObserved) readings[i] = NAN;
  }
  return readings;
}

Gridded PutOnGrid(StreamSettings settings, const Samples& samples, int64_t most_steps) {
  settings.history = {.steps = most_steps};
  Validate(settings);
  Stream stream(settings);  // Its jobs are never taken, so it trains nothing.
  std::vector<Event> events;
  stream.Add(samples, events);
  stream.Finish(events);
  const History& history = stream.history();
  const StreamStatus status = stream.status();
  return {stream.LatestValues(history.size()),
          {history.slots().begin(), history.slots().end()},
          stream.origin(),
          status.step_ns,
          status.last_time_ns,
          stream.CalendarTimes(history.size())};
}

}  // namespace takens
