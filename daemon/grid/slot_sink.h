#pragma once

#include <cstdint>
#include <span>

namespace takens {

// How the slots of a new grid lie on those of the old.
struct Regridding {
  double old_step_ns = 0;  // 0 if there was no grid.
  double new_step_ns = 0;
  double shift_ns = 0;     // From the old grid's latest slot to the new one's.
  double reach_ns = 0;     // The new slots go at least this far back.
  bool gathered = false;   // The new slots are spans, not instants.
  bool by_sensor = false;  // The rate changed, not the settings.
  bool redated = false;    // The step is the same, and another zone puts the latest slot on another date.
};

enum class LateFit : uint8_t {
  kPlaced,    // Its slot was empty.
  kSame,      // Its slot holds this very value, or it is no reading.
  kConflict,  // Its slot holds another reading, or it is wild.
  kGone,      // Its slot is not kept.
};

struct PastReading {
  uint64_t back = 0;
  double value = 0;
};

// Takes the slots that a Slotter makes. A value is NaN where there is no reading. `back` counts slots before
// the latest.
class SlotSink {
 public:
  virtual ~SlotSink() = default;

  // The grid's clock has already moved on to this slot.
  virtual void Close(double value) = 0;
  // Slots with no sample, each of value `held`. The clock moves on afterwards.
  virtual void Pass(uint64_t count, double held) = 0;
  // NaN unless the slot holds a reading as it came: not a stand-in, nor a counter's increment.
  virtual double ReadingAt(uint64_t back) const = 0;
  // `completes` says that the value takes in that reading, and replaces it.
  virtual LateFit PlaceLate(uint64_t back, double value, bool completes) = 0;
  // These slots, oldest first, had these readings, whatever they hold now.
  virtual void Rewrite(std::span<const PastReading> readings) = 0;
  // The held value has been `value` since that slot.
  virtual void HoldSince(uint64_t back, double value) = 0;
  virtual void Regrid(const Regridding& regridding) = 0;
  virtual void NoteClockJump(double by_ns) = 0;
};

}  // namespace takens
