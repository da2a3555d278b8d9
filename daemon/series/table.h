#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "series/input_column.h"
#include "series/time_base.h"

namespace takens {

struct CalendarForecast;
struct CivilCalendar;
struct ForecastCache;

enum class Slot : uint8_t {
  kObserved,  // Measured: an input and a training target.
  kFilled,    // A stand-in for a short gap or a glitch: an input, never a target.
  kMissing,   // Part of a long gap. Its value is NaN, and no delay vector spans it.
};

// Values beyond this would overflow when squared and summed; a stream treats them as missing.
inline constexpr double kLargestValue = 1e100;
// Keeps a divisor from being 0. Any value over it is still finite.
inline constexpr double kTiny = 1 / (kLargestValue * kLargestValue);

// All that a forecast may read: the target up to its origin, the slots' times, and the inputs. It owns
// nothing. Slots are numbered from the start of the stream.
struct Table {
  std::span<const double> target;  // The slots [first(), end), oldest first.
  std::span<const Slot> slots;
  uint64_t end = 0;
  size_t unbroken = 0;    // How many of the latest values are free of NaN.
  uint64_t origin = end;  // It stays behind when a model extends the target with its own forecast.
  const TimeBase* time_base = nullptr;  // Null for a stream without times.
  std::span<const InputColumn> inputs;
  uint64_t regime_start = 0;  // The slots before this one follow other dynamics.
  uint64_t age = end;         // The steps since then, less those of outages.
  ForecastCache* cache = nullptr;
  const CivilCalendar* civil = nullptr;                 // Not null if there is a time base.
  const CalendarForecast* calendar_forecast = nullptr;  // From this origin, if the stream's calendar has one.

  uint64_t first() const { return end - target.size(); }

  // NaN if there is no such value, or if it could not have been known at the origin.
  double Input(size_t column, uint64_t slot) const {
    const InputColumn& input = inputs[column];
    const bool knowable = input.known_ahead || slot < origin;
    return knowable && slot - input.first < input.values.size() ? input.values[slot - input.first] : NAN;
  }
};

}  // namespace takens
