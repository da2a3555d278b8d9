#pragma once

#include <span>

#include "table/table.h"
#include "text/calendar.h"
#include "text/local_clock.h"

namespace takens {

// Whether the readings mostly step backwards.
bool IsNewestFirst(std::span<const ClockReading> readings);

// Turns the successive readings of `clock` into Unix time. Throws TableError for a reading that the zone's
// clocks never showed.
int64_t ToUnixTime(ClockReading reading, const TableOptions& options, LocalClock& clock);

// Sorts by time, keeping the order of equal times. Rows after a restart of the device's clock stay after.
void SortByTime(Recording& series);

}  // namespace takens
