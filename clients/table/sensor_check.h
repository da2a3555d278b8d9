#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/column_choice.h"
#include "text/calendar.h"

namespace takens {

// Refuses a table that holds several sensors over the same time, which would otherwise read as one series
// that jumps between them. A sensor that replaces another passes. Both calls throw TableError.
class SensorCheck {
 public:
  // Looks for any label that tells apart the rows of one time. `layout` must outlive it.
  SensorCheck(const TableLayout& layout, const ColumnChoice& choice);

  // Follows the columns that are named as sensors. The last of `times`, if there are any, is this row's.
  void Note(std::span<const std::string_view> cells, std::span<const ClockReading> times);

 private:
  struct Labels {
    size_t column = 0;
    std::string first;
    std::string previous;
    std::string present;
  };

  [[noreturn]] void Refuse(size_t column, std::string_view label) const;

  const TableLayout& layout_;
  std::vector<Labels> followed_;
};

}  // namespace takens
