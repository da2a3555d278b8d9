#include "grid/calendar_marks.h"

#include <cmath>
#include <vector>

#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

// A stamp this near a mark is on it: a job that starts a little late, or else a meter read on the right day.
constexpr double kOnTimeNs = 10 * kMinuteNs;
constexpr double kOnDayNs = 12 * kHourNs;

std::optional<CalendarStep> StepOf(const GridPlan& plan) {
  if (plan.step_ns % kMeanMonthNs == 0)
    return CalendarStep{plan.zone, 0, 1, static_cast<int>(plan.step_ns / kMeanMonthNs)};
  if (plan.step_ns % kDayNs != 0) return std::nullopt;
  return CalendarStep{plan.zone, 0, std::nullopt, static_cast<int>(plan.step_ns / kDayNs)};
}

// Those through one stamp, the likeliest first. Dates without a time are often stamped at midnight UTC.
std::vector<CalendarStep> MarksThrough(CalendarStep marks, int64_t time_ns) {
  std::vector<TimeZone> zones = {marks.zone, TimeZone()};
  if (time_ns % kDayNs == 0 && LocalTime(marks.zone, time_ns).time_of_day_ns != 0)
    std::swap(zones[0], zones[1]);
  std::vector<CalendarStep> all;
  for (const TimeZone& zone : zones) {
    const LocalTime local(zone, time_ns);
    marks.zone = zone;
    marks.time_of_day_ns = local.time_of_day_ns;
    if (marks.day_of_month && local.ends_month) all.emplace_back(marks).day_of_month = CalendarStep::kLastDay;
    if (marks.day_of_month) marks.day_of_month = local.day_of_month;
    all.push_back(marks);
  }
  return all;
}

}  // namespace

std::optional<CalendarStep> MarksOfSpans(const GridPlan& plan) {
  const std::optional<CalendarStep> marks = StepOf(plan);
  return marks && (marks->day_of_month || plan.zone != TimeZone()) ? marks : std::nullopt;
}

bool AreSameMonths(const GridPlan& rough, const GridPlan& months) {
  return rough.placement == Placement::kLocked && months.placement == Placement::kLocked &&
         months.step_ns % kMeanMonthNs == 0 && std::abs(rough.step_ns - months.step_ns) <= kDayNs;
}

int64_t SpanNumber(const CalendarStep& marks, int64_t time_ns) {
  const LocalTime local(marks.zone, time_ns);
  return FloorDivided(marks.day_of_month ? local.month : local.date, marks.count);
}

int64_t SpanStart(const CalendarStep& marks, int64_t number) {
  return marks.After(marks.zone.Resolve(0).earlier_ns, number);
}

std::optional<CalendarStep> MarksOfStamps(const GridPlan& plan, const std::optional<CalendarStep>& present,
                                          std::optional<int64_t> before_ns, int64_t time_ns) {
  const std::optional<CalendarStep> step = StepOf(plan);
  if (!step || (!step->day_of_month && plan.zone.is_fixed_offset())) return std::nullopt;
  std::vector<CalendarStep> candidates = MarksThrough(*step, time_ns);
  if (present) candidates.insert(candidates.begin(), *present);
  for (const double most_ns : {kOnTimeNs, step->day_of_month ? kOnDayNs : kOnTimeNs}) {
    for (const CalendarStep& marks : candidates) {
      const auto fits = [&](int64_t stamp_ns) {
        return std::abs(Between(marks.After(stamp_ns, 0), stamp_ns)) <= most_ns;
      };
      if (fits(time_ns) && fits(before_ns.value_or(time_ns))) return marks;
    }
  }
  return std::nullopt;
}

}  // namespace takens
