#include "table/time_column_guess.h"

#include <fmt/format.h>

#include "table/column_name.h"
#include "text/calendar.h"
#include "text/duration.h"
#include "text/timestamp.h"

namespace takens {
namespace {

bool HoldsNumericTimes(const TableColumn& column, size_t place) {
  if (column.kind != CellKind::kNumber) return false;
  if (NamesTime(column.name)) return true;
  const double first = ParseLocalNumber(column.examples[0])->value;
  const double years = first * static_cast<double>(GuessEpochUnit(first)) / (365.25 * kDayNs);
  const bool recent = (years > 30 && years < 100) || ParseDate(column.examples[0]);
  // Two of three signs are needed: the name, the size of the numbers, and the customary first place.
  const bool plausible =
      MentionsTime(column.name) ? recent || place == 0 : recent && (place == 0 || column.name.empty());
  return plausible &&
         (column.examples.size() == 1 || ShareOfSteps(column, [](double step) { return step > 0; }) >= 0.7);
}

bool Varies(const TableColumn& column) {
  return std::ranges::any_of(column.examples, [&](auto& cell) { return cell != column.examples[0]; });
}

std::optional<ClockReading> FirstReading(const TableColumn& column) {
  const auto day_first = ParseDate(column.examples[0], DateOrder::kDayFirst);
  return day_first ? day_first : ParseDate(column.examples[0], DateOrder::kMonthFirst);
}

bool HoldsWholeDays(const TableColumn& column) {
  return std::ranges::all_of(column.examples, [](auto& cell) {
    return cell.find(':') == std::string::npos &&
           ParseDate(cell, DateOrder::kDayFirst).value_or(ClockReading{}).ns % kDayNs == 0;
  });
}

}  // namespace

Places GuessTimeColumns(const Columns& columns, std::optional<size_t> value) {
  const auto of_kind = [&](CellKind kind) {
    return PlacesWhere(columns, [&](auto& column, size_t c) { return column.kind == kind && c != value; });
  };
  Places dates = of_kind(CellKind::kDate);
  const Places clocks = of_kind(CellKind::kTimeOfDay);
  const auto whole_days = [&](size_t c) { return HoldsWholeDays(columns[c]); };
  if (!dates.empty() && !clocks.empty() && std::ranges::all_of(dates, whole_days)) {
    Prefer(dates, [&](size_t c) { return c + 1 == clocks[0]; });
    return {dates[0], clocks[0]};
  }
  Prefer(dates, [&](size_t c) { return Varies(columns[c]); });
  Prefer(dates, [&](size_t c) { return !whole_days(c); });
  Prefer(dates, [&](size_t c) { return FirstReading(columns[c]).value_or(ClockReading{}).has_offset; });
  if (std::ranges::any_of(
          dates, [&](size_t c) { return FirstReading(columns[c]) != FirstReading(columns[dates[0]]); })) {
    throw TableError(fmt::format("several columns hold times ({}); choose one with --time-column",
                                 ListColumns(columns, dates)));
  }
  Places numeric = PlacesWhere(
      columns, [&](auto& column, size_t c) { return c != value && HoldsNumericTimes(column, c); });
  Prefer(numeric, [&](size_t c) { return NamesTime(columns[c].name); });
  // A date that stays the same, beside a finer time, is only a label.
  if (!dates.empty() && (numeric.empty() || !whole_days(dates[0]))) return {dates[0]};
  if (!numeric.empty() && !clocks.empty() && columns[numeric[0]].examples[0].size() == 8)
    return {numeric[0], clocks[0]};
  if (!numeric.empty() && columns.size() > 1) {
    if (dates.empty() || columns[numeric[0]].examples[0].size() >= 10) return {numeric[0]};
    throw TableError(
        fmt::format("the time seems spread over the columns {}; give --time-column and --time-format",
                    ListColumns(columns, {dates[0], numeric[0]})));
  }
  // Times that we cannot read are chosen too: the user must hear of them, and not get a series without times.
  const Places odd = PlacesWhere(columns, [&](auto& column, size_t c) {
    return c != value && (column.kind == CellKind::kOddDate
                              ? Varies(column) || MentionsTime(column.name)
                              : column.kind != CellKind::kMissing && column.kind > CellKind::kOddDate &&
                                    NamesTime(column.name));
  });
  if (!odd.empty()) return {odd[0]};
  return clocks.empty() ? Places{} : Places{clocks[0]};
}

}  // namespace takens
