#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "labels/label_series.h"
#include "table/column_choice.h"
#include "text/calendar.h"

namespace takens {

// Refuses a table that holds several sensors over the same time, which would otherwise read as one series
// that jumps between them. Any column but the readings and their times may be what tells them apart.
class SensorCheck {
 public:
  // `layout` must outlive it.
  SensorCheck(const TableLayout& layout, const ColumnChoice& choice, const TableOptions& options);

  // For each row that gave a reading.
  void Note(std::span<const std::string_view> cells);
  // Takes the readings of the rows noted since the last call, as they were written. Throws TableError.
  void Check(std::span<const ClockReading> times, std::span<const double> values);

 private:
  struct Candidate {
    size_t column = 0;
    LabelSeries labels;
  };

  void Judge();

  const TableLayout& layout_;
  std::function<void(const std::string&)> on_doubt_;  // Until it is told.
  std::vector<Candidate> candidates_;
  std::vector<double> times_;
  std::vector<double> values_;
  size_t judged_rows_ = 0;
};

}  // namespace takens
