#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/table_head.h"

namespace takens {

struct TableColumn {
  std::string name;  // Empty if it has none.
  std::string unit;  // What stands below the name, if anything.
  CellKind kind = CellKind::kMissing;
  std::vector<std::string> examples;  // Its cells of that kind in the table's head.
};

// Where a table's data start, and what its columns are.
struct TableLayout {
  char separator = ',';
  std::vector<HeadRow> preamble;  // Titles, the header and units.
  HeadRow first_row;
  bool has_header = false;
  std::vector<TableColumn> columns;
};

// Empty while `head` holds no row of data.
std::optional<TableLayout> FindLayout(const TableHead& head, const TableOptions& options);

}  // namespace takens
