#include "table/table_layout.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <span>

#include "table/column_name.h"
#include "text/ascii.h"
#include "text/number.h"

namespace takens {
namespace {

using Kinds = std::vector<CellKind>;

// The commonest kind of each column. Titles hold numbers too, so the later half of the rows decides.
Kinds FindKinds(std::span<const HeadRow> rows) {
  std::vector<const HeadRow*> data;
  for (const HeadRow& row : rows) {
    if (row.HasData()) data.push_back(&row);
  }
  std::vector<std::array<int, static_cast<size_t>(CellKind::kMissing)>> counts;
  for (const HeadRow* row :
       std::span(data).subspan(data.size() < 3 ? data.size() / 2 : (data.size() - 1) / 2)) {
    counts.resize(std::max(counts.size(), row->width()));
    for (size_t c = 0; c < row->width(); ++c) {
      if (row->kinds[c] != CellKind::kMissing) ++counts[c][static_cast<size_t>(row->kinds[c])];
    }
  }
  Kinds kinds;
  for (const auto& count : counts) {
    const auto most = std::ranges::max_element(count);
    kinds.push_back(*most == 0 ? CellKind::kMissing : static_cast<CellKind>(most - count.begin()));
  }
  return kinds;
}

// Whether the row is plainly one of data: it has a number, and nothing out of place.
bool Fits(const HeadRow& row, const Kinds& kinds) {
  bool has_number = false;
  for (size_t c = 0; c < kinds.size(); ++c) {
    const bool may_be_missing = kinds[c] == CellKind::kNumber && row.kind(c) == CellKind::kMissing;
    if (IsReadable(kinds[c]) && row.kind(c) != kinds[c] && !may_be_missing) return false;
    has_number |= kinds[c] == CellKind::kNumber && row.kind(c) == CellKind::kNumber;
  }
  return row.HasData() && (has_number || std::ranges::find(kinds, CellKind::kNumber) == kinds.end());
}

// Whether a row just above the data is one of them, though it lacks a reading or has a fault that must be
// reported.
bool NearlyFits(const HeadRow& row, const Kinds& kinds, bool is_top) {
  bool resembles = false;
  bool all_missing = true;
  for (size_t c = 0; c < kinds.size(); ++c) {
    const std::string_view cell = row.cell(c);
    const CellKind kind = row.kind(c);
    if (kinds[c] == CellKind::kDate || kinds[c] == CellKind::kTimeOfDay) {
      return !row.comment && (kind == kinds[c] || (row.HasData() && std::ranges::any_of(cell, IsDigit)));
    }
    if (kinds[c] != CellKind::kNumber) continue;
    const bool ends_in_number = kinds.size() == 1 && ParseNumber(cell.substr(cell.rfind(' ') + 1));
    // The top row may well be a header such as "time,101" or "sensor 1".
    resembles |= is_top ? c == 0 && kind == CellKind::kNumber
                        : kind == CellKind::kNumber || kind == CellKind::kQuantity || ends_in_number;
    all_missing &= kind == CellKind::kMissing;
  }
  const bool has_numbers = std::ranges::find(kinds, CellKind::kNumber) != kinds.end();
  return !row.comment && (resembles || (has_numbers && all_missing && row.cells.size() >= kinds.size()));
}

// R gives no name to its row names, which are words, dates or rising numbers.
bool HasRowNames(const std::vector<TableColumn>& columns, const HeadRow& header) {
  if (columns.size() < 2) return false;
  if (NamesTime(header.cell(0)))
    return columns[0].kind != CellKind::kDate && columns[1].kind == CellKind::kDate;
  const auto rising = [](const std::string& a, const std::string& b) {
    return ParseInteger(a) < ParseInteger(b);
  };
  const std::vector<std::string>& cells = columns[0].examples;
  return header.width() < columns.size() &&
         (columns[0].kind != CellKind::kNumber ||
          std::ranges::adjacent_find(cells, std::not_fn(rising)) == cells.end());
}

// pandas heads an index and nameless columns with ",0,1".
bool IsNumberedHeader(const HeadRow& row) {
  for (size_t c = 1; c < row.width(); ++c) {
    if (row.cells[c] != std::to_string(c - 1)) return false;
  }
  return row.width() > 1 && row.cells[0].empty();
}

// How well a row above the data would serve as the header; 0 if not at all.
size_t HeaderScore(const HeadRow& row, size_t width, char separator, const TableOptions& options) {
  // Where blanks separate, a name with a blank in it would shift all the later names.
  const bool exact = row.comment || separator == ' ';
  if (row.cells.size() + !row.comment < width || (exact && row.width() > width)) return 0;
  std::set<std::string_view> names;
  bool expected = false;
  for (size_t c = 0; c < std::min(width, row.width()); ++c) {
    if (row.kinds[c] == CellKind::kText || row.kinds[c] == CellKind::kQuantity) names.insert(row.cells[c]);
    expected |= NamesTime(row.cells[c]) || SameWords(row.cells[c], options.column);
  }
  return 1 + 4 * names.size() + 2 * (row.width() <= width) + !row.comment + (expected ? 6 : 0);
}

void NameColumns(TableLayout& layout, const TableOptions& options) {
  std::vector<TableColumn>& columns = layout.columns;
  for (HeadRow& row : layout.preamble) {
    // NumPy and gnuplot put the header in a comment.
    if (!row.comment || (row.cells[0] == "#" && layout.separator != ' ')) continue;
    row.cells[0] = Trim(row.cell(0).substr(1));
    if (!row.cells[0].empty()) continue;
    row.cells.erase(row.cells.begin());
    row.kinds.erase(row.kinds.begin());
  }
  const auto score = [&](const HeadRow& row) {
    return HeaderScore(row, columns.size(), layout.separator, options);
  };
  const auto header = std::ranges::max_element(layout.preamble, {}, score);
  if (header == layout.preamble.end() || score(*header) == 0) return;
  layout.has_header = true;

  std::vector<std::string> names = header->cells;
  const bool one_short =
      names.size() + 1 == layout.first_row.cells.size() || names.size() + 1 == columns.size();
  if (one_short) {
    const auto clock = std::ranges::find(columns, CellKind::kTimeOfDay, &TableColumn::kind) - columns.begin();
    if (layout.separator == ' ' && clock < std::ssize(columns)) {
      names.emplace(names.begin() + clock);  // One name for a date and a time.
    } else if (columns.back().kind == CellKind::kText && columns.front().kind != CellKind::kNumber) {
      names.emplace_back();  // Remarks under no heading.
    } else if (HasRowNames(columns, *header)) {
      names.emplace(names.begin());
    }
  }
  columns.resize(names.size());
  for (size_t c = 0; c < names.size(); ++c) {
    columns[c].name = names[c];
    if (std::next(header) != layout.preamble.end()) columns[c].unit = std::next(header)->cell(c);
  }
}

}  // namespace

std::optional<TableLayout> FindLayout(const TableHead& head, const TableOptions& options) {
  const std::vector<HeadRow>& rows = head.rows;
  const Kinds kinds = FindKinds(rows);
  if (kinds.empty()) return std::nullopt;
  auto first = std::find_if(rows.begin() + IsNumberedHeader(rows[0]), rows.end(),
                            [&](auto& row) { return Fits(row, kinds); });
  if (first == rows.end()) {
    first =
        std::ranges::find_if(rows, [&](auto& row) { return NearlyFits(row, kinds, &row == rows.data()); });
  }
  if (first == rows.end()) return std::nullopt;
  for (auto row = first; row != rows.begin();) {
    --row;
    const bool named = SameWords(row->cell(0), options.column);
    if (!row->comment && (named || !NearlyFits(*row, kinds, row == rows.begin()))) break;
    if (!row->comment) first = row;
  }

  // A dash just below the header stands for "no unit".
  if (first != rows.begin() && !first->HasData() && first->cell(0) == "-" && first + 1 != rows.end() &&
      first[1].HasData())
    ++first;

  TableLayout layout{head.separator, {rows.begin(), first}, *first};
  layout.columns.resize(kinds.size());
  for (size_t c = 0; c < kinds.size(); ++c) layout.columns[c].kind = kinds[c];
  for (const HeadRow& row : std::span(first, rows.end())) {
    layout.columns.resize(std::max(layout.columns.size(), row.comment ? 0 : row.width()));
    for (size_t c = 0; c < row.width() && !row.comment; ++c) {
      TableColumn& column = layout.columns[c];
      if (column.kind == CellKind::kMissing) column.kind = row.kinds[c];
      if (column.kind == row.kinds[c] && column.kind != CellKind::kMissing)
        column.examples.push_back(row.cells[c]);
    }
  }
  for (TableColumn& column : layout.columns) {
    if (column.examples.empty()) column.kind = CellKind::kMissing;
  }
  // A few overlong rows are faults to report, and no part of the layout.
  while (layout.columns.size() > layout.first_row.cells.size() &&
         4 * layout.columns.back().examples.size() < static_cast<size_t>(rows.end() - first)) {
    layout.columns.pop_back();
  }
  NameColumns(layout, options);
  return layout;
}

}  // namespace takens
