#pragma once

#include <optional>

#include "grid/grid_plan.h"
#include "series/calendar_step.h"

// How the slots of a plan lie on the calendar. Nothing, where they are evenly spaced.

namespace takens {

// Spans start at local midnight, and those of months on the first.
std::optional<CalendarStep> MarksOfSpans(const GridPlan& plan);

// Whether `rough` had a slot for each of a monthly sensor's readings too, at a step that was only near
// theirs.
bool AreSameMonths(const GridPlan& rough, const GridPlan& months);

// Counts the spans since the one that holds 1 January 1970.
int64_t SpanNumber(const CalendarStep& marks, int64_t time_ns);
int64_t SpanStart(const CalendarStep& marks, int64_t number);

// The marks that a sensor keeps to, by its two latest stamps. The `present` ones stay for as long as they
// fit.
std::optional<CalendarStep> MarksOfStamps(const GridPlan& plan, const std::optional<CalendarStep>& present,
                                          std::optional<int64_t> before_ns, int64_t time_ns);

}  // namespace takens
