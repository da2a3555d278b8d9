#pragma once

#include <optional>
#include <span>
#include <vector>

#include "table/table.h"
#include "text/calendar.h"

namespace takens {

// Whether the readings mostly step backwards.
bool IsNewestFirst(std::span<const ClockReading> readings);

// Turns the successive readings of one clock into Unix time. In the hour that repeats in autumn it takes the
// pass that continues the readings before.
class LocalClock {
 public:
  explicit LocalClock(const TableOptions& options)
      : zone_(options.zone), zone_required_(options.zone_required) {}

  // Throws TableError for a reading that the zone's clocks never showed.
  int64_t ToUnix(ClockReading reading);

 private:
  int64_t Resolve(int64_t clock_ns) const;

  std::optional<TimeZone> zone_;
  bool zone_required_;
  std::optional<int64_t> last_ns_;
  double last_step_ns_ = 0;
  double usual_step_ns_ = 0;  // The shorter of the last two steps forwards, so that one gap does not count.
};

// Sorts by time, keeping the order of equal times. Rows after a restart of the device's clock stay after.
void SortByTime(Recording& series);

}  // namespace takens
