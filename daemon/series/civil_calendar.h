#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "text/time_zone.h"

namespace takens {

// The clock and the days off of the place where a sensor is. A date counts the days since 1 January 1970.
struct CivilCalendar {
  TimeZone zone;
  std::vector<int32_t> holidays;  // Dates, in order.

  bool IsHoliday(int32_t date) const { return std::ranges::binary_search(holidays, date); }
  bool operator==(const CivilCalendar&) const = default;
};

}  // namespace takens
