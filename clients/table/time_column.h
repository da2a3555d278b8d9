#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/table_layout.h"
#include "text/calendar.h"

namespace takens {

// Gathers a column of times. Dates such as 01/02/2024 are read in every order until later ones rule all but
// one out.
class TimeColumn {
 public:
  // `column` is the first of the columns that make up the time; there are others if `joined`.
  TimeColumn(const TableColumn& column, bool joined, const TableOptions& options);

  // Throws TableError, and adds nothing, if the cell is no time.
  void Add(std::string_view cell);
  // Whether Take would refuse the dates as they stand.
  bool InDoubt() const;
  // The readings added since the last Take.
  const std::vector<ClockReading>& readings() const { return candidates_.front().readings; }
  std::vector<ClockReading> Take();
  // For what Take gave. Throws TableError if the times are bare numbers that may well not be seconds.
  void CheckUnit(std::span<const ClockReading> readings);

 private:
  enum class Style : uint8_t { kDate, kFormat, kTimeOfDay, kEpoch, kSpreadsheet };
  struct Candidate {
    DateOrder order = DateOrder::kUnknown;
    std::vector<ClockReading> readings;
    int leaps = 0;  // Times that the clock went on a little, and the date by most of a year.
  };

  void GuessNumericStyle(const TableColumn& column);
  std::optional<ClockReading> Parse(std::string_view cell, DateOrder order);
  std::vector<const Candidate*> Likeliest() const;

  Style style_ = Style::kDate;
  std::string format_;
  int64_t unit_ns_ = 0;
  bool seconds_assumed_ = false;  // And not yet borne out.
  bool is_uptime_ = false;
  std::vector<double> counts_;  // The first times, while seconds are only assumed.
  std::optional<int64_t> last_time_of_day_ns_;
  std::string example_;
  std::vector<Candidate> candidates_ = {{}};
};

}  // namespace takens
