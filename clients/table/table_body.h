#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "table/chronology.h"
#include "table/column_choice.h"
#include "table/row_splitter.h"
#include "table/sensor_check.h"
#include "table/time_column.h"
#include "table/value_column.h"

namespace takens {

// The rows of a table whose layout is known.
class TableBody {
 public:
  TableBody(TableLayout layout, const TableOptions& options);

  RowSplitter& splitter() { return splitter_; }
  bool InDoubt() const { return values_.InDoubt() || (times_ && times_->InDoubt()); }
  // Once rows have gone out in order, a step back is a late sample and nothing more.
  bool NewestFirst() const { return times_ && !taken_ && IsNewestFirst(times_->readings()); }
  bool found_number() const { return found_number_; }

  Recording Take();
  std::string Describe() const;

 private:
  void OnRow(const RowView& row);
  void AddRow(std::span<const std::string_view> cells);

  const TableOptions& options_;
  TableLayout layout_;
  ColumnChoice choice_;
  SensorCheck sensors_;
  RowSplitter splitter_;
  ValueColumn values_;
  std::optional<TimeColumn> times_;
  LocalClock clock_;
  std::string joined_time_;
  bool taken_ = false;
  bool found_number_ = false;
};

}  // namespace takens
