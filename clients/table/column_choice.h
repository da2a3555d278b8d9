#pragma once

#include <vector>

#include "table/table_layout.h"

namespace takens {

// Places in TableLayout::columns.
struct ColumnChoice {
  size_t value = 0;
  std::vector<size_t> time;   // Empty if the table has no times.
  std::vector<size_t> where;  // One for each of TableOptions::where.
};

// The columns that the options name or, failing that, the only ones that could be meant.
ColumnChoice ChooseColumns(const TableLayout& layout, const TableOptions& options);

}  // namespace takens
