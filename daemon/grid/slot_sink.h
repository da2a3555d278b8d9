#pragma once

#include <cstdint>

#include "series/stream_counters.h"

namespace takens {

// How the slots of a new grid lie on those of the old.
struct Regridding {
  double old_step_ns = 0;  // 0 if there was no grid.
  double new_step_ns = 0;
  double shift_ns = 0;     // From the old grid's latest slot to the new one's.
  bool gathered = false;   // The new slots are spans, not instants.
  bool by_sensor = false;  // The rate changed, not the settings.
};

enum class LateFit : uint8_t {
  kPlaced,    // Its slot was empty.
  kSame,      // Its slot holds this very value.
  kUseless,   // It is missing or wild, or another late reading has just taken its slot.
  kConflict,  // Its slot holds another reading, or is no longer kept.
};

// Takes what a TimeGrid makes of its samples. A value is NaN where there is no reading. `back` counts
// slots before the latest.
class SlotSink {
 public:
  virtual ~SlotSink() = default;

  // The grid's clock has already moved on to this slot.
  virtual void Close(double value) = 0;
  // Slots with no sample, each of value `held`. The clock moves on afterwards.
  virtual void Pass(uint64_t count, double held) = 0;
  virtual LateFit PlaceLate(uint64_t back, double value, bool may_fill) = 0;
  // The held value has been `value` since that slot.
  virtual void HoldSince(uint64_t back, double value) = 0;
  virtual void Regrid(const Regridding& regridding) = 0;
  virtual void NoteClockJump(double by_ns) = 0;
  virtual StreamCounters& counters() = 0;
};

}  // namespace takens
