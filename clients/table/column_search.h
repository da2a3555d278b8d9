#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "table/local_number.h"
#include "table/table_layout.h"

// Narrowing down a table's columns, by their places in it.

namespace takens {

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

// Such as: 2 "temp", 3 "rh".
std::string ListColumns(const Columns& columns, const Places& places);

}  // namespace takens
