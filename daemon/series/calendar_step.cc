#include "series/calendar_step.h"

#include <chrono>

#include "archive/archive.h"
#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr int kEpochYear = 1970;
constexpr int kMonthsOfYear = 12;
constexpr int64_t kFarthestDate = INT64_MAX / kDayNs - 3;  // It leaves room for a time of day and an offset.
constexpr int kMostCount = 400;                            // No step is longer than so many days.

int64_t DateIn(int64_t month, int day) {
  constexpr int64_t kFarthestMonth = kFarthestDate / 28;
  const std::chrono::year_month of = std::chrono::year(kEpochYear) / std::chrono::January +
                                     std::chrono::months(std::clamp(month, -kFarthestMonth, kFarthestMonth));
  const std::chrono::sys_days date = of / std::min(std::chrono::day(day), (of / std::chrono::last).day());
  return date.time_since_epoch().count();
}

}  // namespace

LocalTime::LocalTime(const TimeZone& zone, int64_t time_ns) {
  const int64_t clock_ns = Shifted(time_ns, static_cast<double>(zone.OffsetAt(time_ns).east_ns));
  date = static_cast<int32_t>(FloorDivided(clock_ns, kDayNs));
  time_of_day_ns = (clock_ns % kDayNs + kDayNs) % kDayNs;
  const std::chrono::year_month_day civil{std::chrono::sys_days(std::chrono::days(date))};
  month = (static_cast<int>(civil.year()) - kEpochYear) * kMonthsOfYear +
          static_cast<int>(static_cast<unsigned>(civil.month())) - 1;
  day_of_month = static_cast<int>(static_cast<unsigned>(civil.day()));
  ends_month = date == DateIn(month, CalendarStep::kLastDay);
}

int64_t CalendarStep::mean_ns() const { return count * (day_of_month ? kMeanMonthNs : kDayNs); }

int64_t CalendarStep::After(int64_t time_ns, int64_t steps) const {
  const auto mark = [&](int64_t number) {
    const int64_t date =
        std::clamp(day_of_month ? DateIn(number, *day_of_month) : number, -kFarthestDate, kFarthestDate);
    return zone.Resolve(date * kDayNs + time_of_day_ns).earlier_ns;
  };
  const LocalTime local(zone, time_ns);
  const int64_t own = day_of_month ? local.month : local.date;
  const int64_t nearest = std::ranges::min(
      {own - 1, own, own + 1}, {}, [&](int64_t number) { return std::abs(Between(time_ns, mark(number))); });
  return mark(nearest + std::clamp(steps, -2 * kFarthestDate, 2 * kFarthestDate) * count);
}

void CalendarStep::Transfer(Archive& archive) {
  archive(1, zone)(2, time_of_day_ns)(3, day_of_month)(4, count);
  archive.Require(time_of_day_ns >= 0 && time_of_day_ns < kDayNs && day_of_month.value_or(1) >= 1 &&
                      day_of_month.value_or(1) <= kLastDay && count >= 1 && count <= kMostCount,
                  "a step of the calendar is out of range");
}

}  // namespace takens
