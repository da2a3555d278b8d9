#include "table/table_body.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "text/ascii.h"
#include "text/number.h"
#include "text/printable.h"

namespace takens {
namespace {

bool LabelsTotal(std::string_view cell) {
  return EqualIgnoringCase(cell, "total") || EqualIgnoringCase(cell, "totals") ||
         EqualIgnoringCase(cell, "sum");
}

}  // namespace

TableBody::TableBody(TableLayout layout, const TableOptions& options)
    : options_(options),
      layout_(std::move(layout)),
      choice_(ChooseColumns(layout_, options)),
      sensors_(layout_, choice_, options),
      splitter_(layout_.separator, [this](const RowView& row) { OnRow(row); }),
      values_(layout_, options) {
  if (!choice_.time.empty())
    times_.emplace(layout_.columns[choice_.time[0]], choice_.time.size() > 1, options);
}

Recording TableBody::Take() {
  Recording series{values_.Take()};
  found_number_ =
      found_number_ || std::ranges::any_of(series.values, [](double value) { return !std::isnan(value); });
  std::vector<ClockReading> readings = times_ ? times_->Take() : std::vector<ClockReading>();
  sensors_.Check(readings, series.values);
  if (times_) times_->CheckUnit(readings);
  if (!taken_ && IsNewestFirst(readings)) {
    std::ranges::reverse(readings);
    std::ranges::reverse(series.values);
  }
  taken_ = taken_ || !readings.empty();
  series.times_ns.reserve(readings.size());
  for (const ClockReading reading : readings)
    series.times_ns.push_back(ToUnixTime(reading, options_, clock_));
  return series;
}

std::string TableBody::Describe() const {
  const auto name = [this](size_t c) {
    const std::string& text = layout_.columns[c].name;
    return text.empty() ? std::to_string(c + 1) : fmt::format("{} {}", c + 1, Quoted(text));
  };
  std::string text =
      "column " + name(choice_.value) + (times_ ? ", with times from column " : ", with no times");
  for (size_t i = 0; i < choice_.time.size(); ++i) text += (i > 0 ? " and " : "") + name(choice_.time[i]);
  for (size_t i = 0; i < choice_.where.size(); ++i) {
    text += fmt::format("{} column {} is {}", i > 0 ? " and" : ", where", name(choice_.where[i]),
                        Quoted(options_.where[i].text));
  }
  return text;
}

void TableBody::OnRow(const RowView& row) {
  if (row.comment || row.line < layout_.first_row.line) return;
  for (size_t i = 0; i < choice_.where.size(); ++i) {
    if (choice_.where[i] >= row.cells.size() || row.cells[choice_.where[i]] != options_.where[i].text) return;
  }
  if (LabelsTotal(row.cells[0]) && !LabelsTotal(layout_.first_row.cell(0))) return;
  try {
    AddRow(row.cells);
  } catch (const TableError& error) {
    // Joined files, and loggers that restart, repeat their headings.
    if (std::ranges::any_of(layout_.preamble,
                            [&](const HeadRow& above) { return std::ranges::equal(above.cells, row.cells); }))
      return;
    const std::string problem = fmt::format("line {}: {}", row.line, error.what());
    if (!options_.on_bad_row) throw TableError(problem);
    options_.on_bad_row(problem);
    if (times_) return;
    values_.Add("");  // The row still took up a step.
    sensors_.Note({});
  }
}

void TableBody::AddRow(std::span<const std::string_view> cells) {
  const size_t width = layout_.columns.size();
  const auto cell = [cells](size_t c) { return c < cells.size() ? cells[c] : std::string_view(); };
  // Such a row may hold an unquoted decimal comma, or lack a cell where only blanks separate.
  if (ParseNumber(cell(width)) ||
      (layout_.separator == ' ' && cells.size() < width && choice_.value < cells.size() &&
       layout_.columns.back().kind == CellKind::kNumber)) {
    throw TableError(fmt::format("it has {} fields where the table has {}", cells.size(), width));
  }
  if (!times_) {
    values_.Add(cell(choice_.value));
    return sensors_.Note(cells);
  }

  std::string_view time = cell(choice_.time[0]);
  if (choice_.time.size() > 1) {
    joined_time_.clear();
    for (const size_t c : choice_.time) joined_time_.append(cell(c)).push_back(' ');
    time = Trim(joined_time_);
  }
  if (time.empty() && MeansMissing(cell(choice_.value))) return;
  if (std::ranges::any_of(choice_.time, [&](size_t c) { return cell(c).empty(); }))
    throw TableError("it has no time");
  values_.Add(cell(choice_.value));
  try {
    times_->Add(time);
  } catch (const TableError&) {
    values_.RemoveLast();
    throw;
  }
  sensors_.Note(cells);
}

}  // namespace takens
