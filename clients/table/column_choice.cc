#include "table/column_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "table/column_name.h"
#include "table/time_column_guess.h"
#include "text/ascii.h"
#include "text/number.h"
#include "text/printable.h"

namespace takens {
namespace {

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

bool CountsRows(const TableColumn& column, size_t place) {
  const bool by_one =
      column.examples.size() >= 3 && ShareOfSteps(column, [](double step) { return step == 1; }) >= 0.9;
  return NamesLabel(column.name) || (place == 0 && by_one);
}

size_t GuessValueColumn(const TableLayout& layout, const Places& taken) {
  const Columns& columns = layout.columns;
  Places places = PlacesWhere(columns, [&](const TableColumn& column, size_t c) {
    const bool numeric = column.kind == CellKind::kNumber || column.kind == CellKind::kQuantity;
    const bool yet_to_come =
        column.kind == CellKind::kMissing && (!column.name.empty() || !layout.first_row.cell(c).empty());
    return (numeric || yet_to_come) && std::ranges::find(taken, c) == taken.end() &&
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
  ColumnChoice choice{.time = time};
  for (const RowFilter& filter : options.where) {
    choice.where.push_back(FindColumn(columns, filter.column, "--where"));
    time.push_back(choice.where.back());
  }
  choice.value = value ? *value : GuessValueColumn(layout, /*taken=*/time);
  return choice;
}

}  // namespace takens
