#include "table/table_head.h"

#include <algorithm>
#include <span>

#include "table/local_number.h"
#include "table/row_splitter.h"
#include "text/ascii.h"
#include "text/calendar.h"
#include "text/number.h"

namespace takens {
namespace {

constexpr size_t kHeadDataRows = 500;

bool ShapedLikeDate(std::string_view cell) {
  std::string shape;  // "10/Feb/2024 13:00" has the shape "9/a/9 9:9".
  for (const char c : cell) {
    const char symbol = IsDigit(c) ? '9' : IsLetter(c) ? 'a' : c;
    if (!shape.ends_with(symbol)) shape += symbol;
  }
  const auto has = [&](std::string_view part) { return shape.find(part) != std::string::npos; };
  return cell.size() <= 48 && (has("9:9") || has("9/9/9") || shape.starts_with("9-9-9") ||
                               shape.starts_with("9.9.9 ") || shape == "9 a 9" || shape == "9-a-9");
}

bool ShapedLikeQuantity(std::string_view cell) {
  ConsumeWhile(cell, [](char c) { return c == '-' || c == '(' || c == '$' || c == '<' || c == '>'; });
  return !cell.empty() && IsDigit(cell.front()) &&
         !ConsumeWhile(cell, [](char c) { return IsDigit(c) || c == '.' || c == ','; }).empty() &&
         std::ranges::none_of(cell, IsDigit);
}

CellKind Classify(std::string_view cell, const TableOptions& options) {
  if (ParseLocalNumber(cell)) return CellKind::kNumber;
  if (MeansMissing(cell) ||
      std::ranges::any_of(options.missing, [cell](auto& code) { return EqualIgnoringCase(code, cell); })) {
    return CellKind::kMissing;
  }
  if (std::ranges::none_of(cell, IsDigit)) return CellKind::kText;
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kYearFirst}) {
    if (ParseDate(cell, order)) return CellKind::kDate;
  }
  if (ParseTimeOfDay(cell)) return CellKind::kTimeOfDay;
  if (options.time_format.find('%') != std::string::npos && ParseDate(cell, options.time_format))
    return CellKind::kDate;
  if (ShapedLikeDate(cell)) return CellKind::kOddDate;
  return ShapedLikeQuantity(cell) ? CellKind::kQuantity : CellKind::kText;
}

TableHead SplitHead(std::string_view text, char separator, const TableOptions& options) {
  TableHead head{separator};
  size_t data_rows = 0;
  RowSplitter splitter(separator, [&](const RowView& view) {
    HeadRow row{{view.cells.begin(), view.cells.end()}, {}, view.line, view.comment};
    for (const std::string_view cell : view.cells) row.kinds.push_back(Classify(cell, options));
    data_rows += row.HasData();
    head.rows.push_back(std::move(row));
  });
  try {
    for (size_t at = 0; at < text.size() && data_rows < kHeadDataRows; at += 256)
      splitter.Feed(text.substr(at, 256));
  } catch (const TableError&) {
    // Quotes look broken under a wrong separator. Under the right one, reading the rows reports it.
    return head;
  }
  return head;
}

// How much of a text one way of splitting it makes readable.
struct SplitScore {
  size_t readable_bytes = 0;
  size_t data_rows = 0;
  size_t split_rows = 0;  // Data rows of several cells,
  size_t clean_rows = 0;  // and those in which every cell is readable or missing.

  bool splits() const { return 2 * split_rows > data_rows; }
  bool clean() const { return 2 * clean_rows > data_rows; }
};

SplitScore ScoreSplit(const TableHead& head, int64_t last_line) {
  SplitScore score;
  for (const HeadRow& row : head.rows) {
    if (!row.HasData() || row.line > last_line) continue;
    for (size_t c = 0; c < row.cells.size(); ++c)
      score.readable_bytes += IsReadable(row.kinds[c]) ? row.cells[c].size() : 0;
    ++score.data_rows;
    score.split_rows += row.cells.size() > 1;
    score.clean_rows += std::ranges::all_of(
        row.kinds, [](CellKind kind) { return IsReadable(kind) || kind == CellKind::kMissing; });
  }
  return score;
}

// Whether "1,5" is one number: every row reads as one, and either the header names one column or some rows
// are whole numbers.
bool IsOneColumn(const TableHead& whole, const TableHead& split, const TableOptions& options) {
  const auto first = std::ranges::find_if(split.rows, &HeadRow::HasData);
  if (std::ranges::none_of(whole.rows, &HeadRow::HasData)) return false;
  for (const HeadRow& row : whole.rows) {
    if (row.line >= first->line && row.kind(0) != CellKind::kNumber && row.kind(0) != CellKind::kMissing &&
        !row.comment)
      return false;
  }
  if (options.decimal_mark == ',') return true;
  if (first != split.rows.begin() && !std::prev(first)->comment) return std::prev(first)->cells.size() == 1;
  return std::any_of(first, split.rows.end(),
                     [](const HeadRow& row) { return row.HasData() && row.cells.size() == 1; });
}

}  // namespace

size_t HeadRow::width() const {
  size_t size = cells.size();
  while (size > 0 && cells[size - 1].empty()) --size;
  return size;
}

bool HeadRow::HasData() const { return !comment && std::ranges::any_of(kinds, IsReadable); }

TableHead ReadHead(std::string_view text, const TableOptions& options) {
  if (options.separator) return SplitHead(text, *options.separator, options);
  // In order of preference among equals. Blanks come last, since dates and names hold them too.
  std::vector<TableHead> heads;
  int64_t last_line = INT64_MAX;  // All are scored on the same lines.
  for (const char separator : {kNoSeparator, '\t', ';', ',', '|', ' '}) {
    if (separator != kNoSeparator && text.find(separator) == std::string_view::npos) continue;
    const TableHead& head = heads.emplace_back(SplitHead(text, separator, options));
    if (std::ranges::count_if(head.rows, &HeadRow::HasData) >= static_cast<int64_t>(kHeadDataRows)) {
      last_line = std::min(last_line, head.rows.back().line);
    }
  }
  TableHead* best = &heads.front();
  SplitScore best_score;
  for (TableHead& head : std::span(heads).subspan(1)) {
    const SplitScore score = ScoreSplit(head, last_line);
    const bool may_win =
        head.separator != ' ' || best == &heads.front() || (score.clean() && !best_score.clean());
    if (score.splits() && may_win && score.readable_bytes > best_score.readable_bytes) {
      best = &head;
      best_score = score;
    }
  }
  const bool within_numbers = best->separator == ',' || best->separator == ' ';
  return std::move(within_numbers && IsOneColumn(heads.front(), *best, options) ? heads.front() : *best);
}

}  // namespace takens
