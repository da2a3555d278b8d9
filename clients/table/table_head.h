#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.h"

namespace takens {

enum class CellKind : uint8_t {
  kNumber,
  kDate,
  kTimeOfDay,
  kOddDate,   // Shaped like a date or a time, but in no spelling that we know.
  kQuantity,  // A number with a unit attached, such as "5 kW".
  kText,
  kMissing,
};

constexpr bool IsReadable(CellKind kind) { return kind <= CellKind::kTimeOfDay; }

struct HeadRow {
  std::vector<std::string> cells;
  std::vector<CellKind> kinds;
  int64_t line = 0;
  bool comment = false;

  std::string_view cell(size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
  CellKind kind(size_t column) const { return column < kinds.size() ? kinds[column] : CellKind::kMissing; }
  // Without the empty cells that trailing separators leave.
  size_t width() const;
  // Whether it could be a row of data: it is no comment, and holds a number or a time.
  bool HasData() const;
};

// The first rows of a table, from which its layout is worked out.
struct TableHead {
  char separator = ',';
  std::vector<HeadRow> rows;
};

// Splits the whole lines of `text` by the separator that makes most sense of them.
TableHead ReadHead(std::string_view text, const TableOptions& options);

}  // namespace takens
