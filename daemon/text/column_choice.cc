#include "text/column_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/ascii.h"
#include "text/calendar.h"
#include "text/column_name.h"
#include "text/duration.h"
#include "text/local_number.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"

namespace takens {
namespace {

using Columns = std::vector<TableColumn>;
using Places = std::vector<size_t>;

Places PlacesWhere(const Columns& columns, const auto& test) {
  Places places;
  for (size_t c = 0; c < columns.size(); ++c) {
    if (test(columns[c], c)) places.push_back(c);
  }
  return places;
}

// Keeps the places that pass the test, unless none does.
void Prefer(Places& places, const auto& test) {
  if (std::ranges::any_of(places, test)) std::erase_if(places, [&](size_t c) { return !test(c); });
}

std::string ListColumns(const Columns& columns, const Places& places) {
  constexpr size_t kMostListed = 12;
  std::string list;
  for (size_t i = 0; i < std::min(places.size(), kMostListed); ++i) {
    const std::string& name = columns[places[i]].name;
    list += fmt::format("{}{}{}", i > 0 ? ", " : "", places[i] + 1, name.empty() ? "" : " " + Quoted(name));
  }
  return places.size() > kMostListed ? fmt::format("{} and {} more", list, places.size() - kMostListed)
                                     : list;
}

size_t FindColumn(const Columns& columns, std::string_view wanted, std::string_view flag) {
  wanted = Trim(wanted);
  const int64_t number = ParseInteger(wanted).value_or(0);
  if (number >= 1 && number <= std::ssize(columns)) return number - 1;
  Places found = PlacesWhere(columns, [&](const TableColumn& column, size_t) {
    return column.name == wanted || SameWords(column.name, wanted) ||
           SameWords(WithoutUnit(column.name), wanted);
  });
  Prefer(found, [&](size_t c) { return columns[c].name == wanted; });
  Prefer(found, [&](size_t c) { return EqualIgnoringCase(columns[c].name, wanted); });
  Prefer(found, [&](size_t c) { return SameWords(columns[c].name, wanted); });
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    const Places all = PlacesWhere(columns, [](auto&, size_t) { return true; });
    throw std::invalid_argument(fmt::format("{} {} matches no column; the columns are {}", flag,
                                            Quoted(wanted), ListColumns(columns, all)));
  }
  throw std::invalid_argument(fmt::format("{} {} matches the columns {}; give the number of one", flag,
                                          Quoted(wanted), ListColumns(columns, found)));
}

// The share of a numeric column's steps that pass the test, upwards or downwards; 0 if it has none.
double ShareOfSteps(const TableColumn& column, const auto& test) {
  if (column.kind != CellKind::kNumber || column.examples.size() < 2) return 0;
  int up = 0;
  int down = 0;
  for (size_t i = 1; i < column.examples.size(); ++i) {
    const double step =
        ParseLocalNumber(column.examples[i])->value - ParseLocalNumber(column.examples[i - 1])->value;
    up += test(step);
    down += test(-step);
  }
  return std::max(up, down) / static_cast<double>(column.examples.size() - 1);
}

bool HoldsNumericTimes(const TableColumn& column, size_t place) {
  if (column.kind != CellKind::kNumber) return false;
  if (NamesTime(column.name)) return true;
  const double first = ParseLocalNumber(column.examples[0])->value;
  const double years = first * static_cast<double>(GuessEpochUnit(first)) / (365.25 * kDayNs);
  const bool recent = (years > 30 && years < 100) || ParseDate(column.examples[0]);
  const bool plausible = MentionsTime(column.name) || (recent && (place == 0 || column.name.empty()));
  if (column.examples.size() == 1) return plausible && (recent || place == 0);
  return plausible && (recent || place == 0) &&
         ShareOfSteps(column, [](double step) { return step > 0; }) >= 0.7;
}

bool CountsRows(const TableColumn& column, size_t place) {
  const bool by_one =
      column.examples.size() >= 3 && ShareOfSteps(column, [](double step) { return step == 1; }) >= 0.9;
  return NamesLabel(column.name) || (place == 0 && by_one);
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

size_t GuessValueColumn(const TableLayout& layout, const Places& time) {
  const Columns& columns = layout.columns;
  Places places = PlacesWhere(columns, [&](const TableColumn& column, size_t c) {
    const bool numeric = column.kind == CellKind::kNumber || column.kind == CellKind::kQuantity;
    const bool yet_to_come =
        column.kind == CellKind::kMissing && (!column.name.empty() || !layout.first_row.cell(c).empty());
    return (numeric || yet_to_come) && std::ranges::find(time, c) == time.end() &&
           (columns.size() == 1 || !NamesLabel(column.name));
  });
  if (places.empty()) throw TableError("no column holds numbers to forecast; name one with --column");
  Prefer(places, [&](size_t c) { return !CountsRows(columns[c], c) && !NamesTime(columns[c].name); });
  Prefer(places, [&](size_t c) { return columns[c].kind != CellKind::kMissing; });
  if (places.size() == 1) return places[0];
  const bool maybe_one = !layout.has_header && layout.separator == ',' && columns.size() == 2;
  throw TableError(fmt::format("several columns hold numbers ({}); choose one with --column{}",
                               ListColumns(columns, places),
                               maybe_one ? ", or give --decimal , if these are decimal commas" : ""));
}

}  // namespace

ColumnChoice ChooseColumns(const TableLayout& layout, const TableOptions& options) {
  const Columns& columns = layout.columns;
  std::optional<size_t> value;
  if (!options.column.empty()) value = FindColumn(columns, options.column, "--column");

  Places time;
  const std::string joined = fmt::format("{}", fmt::join(options.time_columns, ","));
  const Places whole_name = PlacesWhere(columns, [&](auto& column, size_t) { return column.name == joined; });
  if (options.time_columns.empty()) {
    time = GuessTimeColumns(columns, value);
    // A format says that there are times; by custom they come first.
    if (time.empty() && !options.time_format.empty() && columns.size() > 1 && value != 0) time = {0};
  } else if (options.time_columns.size() > 1 && !whole_name.empty()) {
    time = {whole_name[0]};  // The comma was part of the name.
  } else if (joined != "none") {
    for (const std::string& name : options.time_columns)
      time.push_back(FindColumn(columns, name, "--time-column"));
  }
  if (value && std::ranges::find(time, *value) != time.end()) {
    throw std::invalid_argument(fmt::format("--column and --time-column both name column {}", *value + 1));
  }
  return {value ? *value : GuessValueColumn(layout, time), time};
}

}  // namespace takens
