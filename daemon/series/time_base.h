#pragma once

#include <cstdint>
#include <optional>

#include "series/calendar_step.h"
#include "series/times.h"

namespace takens {

// The times of a grid's slots: a straight line through one of them, unless they step by the calendar.
struct TimeBase {
  uint64_t slot = 0;
  int64_t time_ns = 0;
  double step_ns = 1;
  std::optional<CalendarStep> calendar_step;

  int64_t TimeOf(uint64_t other) const {
    if (calendar_step) return calendar_step->After(time_ns, static_cast<int64_t>(other - slot));
    return Shifted(time_ns, static_cast<double>(static_cast<int64_t>(other - slot)) * step_ns);
  }
};

}  // namespace takens
