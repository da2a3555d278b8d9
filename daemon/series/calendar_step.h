#pragma once

#include <cstdint>
#include <optional>

#include "text/time_zone.h"

namespace takens {

class Archive;

// A step of whole months or local days, whose length varies. Its marks are one time of day on every date, or
// on one day of every month.
struct CalendarStep {
  static constexpr int kLastDay = 31;

  TimeZone zone;
  int64_t time_of_day_ns = 0;
  std::optional<int> day_of_month;  // Absent for days. A month that is too short has its last day.
  int count = 1;                    // Of days or months in a step.

  int64_t mean_ns() const;
  // So many steps after the mark that is nearest to `time_ns`.
  int64_t After(int64_t time_ns, int64_t steps) const;

  bool operator==(const CalendarStep&) const = default;
  void Transfer(Archive& archive);
};

// What a zone's clock shows at one moment.
struct LocalTime {
  LocalTime(const TimeZone& zone, int64_t time_ns);

  int32_t date = 0;  // Days since 1970.
  int64_t time_of_day_ns = 0;
  int32_t month = 0;  // Since January 1970.
  int day_of_month = 1;
  bool ends_month = false;
};

}  // namespace takens
