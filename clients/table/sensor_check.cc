#include "table/sensor_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "table/column_name.h"
#include "table/column_search.h"
#include "text/printable.h"

namespace takens {
namespace {

// Whether, in the table's head, a third of the rows have the time of the row before and another label.
bool TakeTurns(const std::vector<std::string>& labels, const Columns& columns, const Places& time) {
  const size_t rows = labels.size();
  if (time.empty() || rows < 4 || std::ranges::count(labels, labels[0]) < 2 ||
      std::ranges::any_of(time, [&](size_t c) { return columns[c].examples.size() != rows; }))
    return false;
  size_t turns = 0;
  for (size_t i = 1; i < rows; ++i) {
    const auto same = [&](size_t c) { return columns[c].examples[i] == columns[c].examples[i - 1]; };
    turns += labels[i] != labels[i - 1] && std::ranges::all_of(time, same);
  }
  return 3 * turns >= rows;
}

// Whether the last time goes against the direction of those before it.
bool TurnsBack(std::span<const ClockReading> times) {
  if (times.size() < 3) return false;
  const int64_t before = times[times.size() - 2].ns;
  return (times.front().ns < before && times.back().ns < before) ||
         (times.front().ns > before && times.back().ns > before);
}

}  // namespace

SensorCheck::SensorCheck(const TableLayout& layout, const ColumnChoice& choice) : layout_(layout) {
  if (choice.where) return;
  for (size_t c = 0; c < layout.columns.size(); ++c) {
    const TableColumn& column = layout.columns[c];
    if (c == choice.value || (column.kind != CellKind::kText && !NamesLabel(column.name))) continue;
    if (TakeTurns(column.examples, layout.columns, choice.time)) Refuse(c, column.examples[0]);
    if (NamesSensor(column.name)) followed_.push_back({.column = c});
  }
}

void SensorCheck::Note(std::span<const std::string_view> cells, std::span<const ClockReading> times) {
  for (Labels& labels : followed_) {
    const std::string_view label = labels.column < cells.size() ? cells[labels.column] : "";
    if (label.empty() || label == labels.present) continue;
    if (labels.first.empty()) {
      labels.first = label;
    } else if (label == labels.first || label == labels.previous || TurnsBack(times)) {
      Refuse(labels.column, labels.first);
    }
    labels.previous = std::exchange(labels.present, label);
  }
}

void SensorCheck::Refuse(size_t column, std::string_view label) const {
  throw TableError(fmt::format("column {} shows rows of several sensors; choose one, as with --where {}",
                               ListColumns(layout_.columns, {column}),
                               Quoted(fmt::format("{}={}", column + 1, label))));
}

}  // namespace takens
