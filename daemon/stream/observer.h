#pragma once

#include <cstdint>
#include <optional>

#include "events/alarm.h"

namespace takens {

// Sees inside a stream's Add, as a backtest must. Being observed changes nothing.
class StreamObserver {
 public:
  virtual ~StreamObserver() = default;

  // The next origin at which to stop. It must be ahead of the stream's.
  virtual uint64_t next_origin() const = 0;
  // The stream stands at that origin, and its const methods may be called.
  virtual void OnOrigin() = 0;
  // The slot that ends at `origin` has a reading. A suspect is being kept out of the history.
  virtual void OnReading(uint64_t origin, double value, bool suspect) = 0;
  // A raw reading has passed a limit, just before this origin.
  virtual void OnCrossing(AlarmSide side, uint64_t origin, std::optional<int64_t> time_ns) = 0;
  // Slots from here on are of another step.
  virtual void OnRegrid() = 0;
  // The history has been rebuilt, and the origin may have fallen.
  virtual void OnRollback() = 0;
};

}  // namespace takens
