#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "text/time_zone.h"

namespace takens {

// Keeps the rows in which a column holds a text.
struct RowFilter {
  std::string column;
  std::string text;
};

// What a user may say about a table. Whatever is unset is worked out, where the table leaves no doubt.
struct TableOptions {
  std::string column;                     // A name, or a number from 1.
  std::vector<std::string> time_columns;  // Joined by spaces. {"none"} ignores the table's times.
  std::vector<RowFilter> where;           // A row must pass them all.
  bool one_sensor = false;                // The rows are one series, whatever their labels suggest.
  std::string time_format;                // strftime; "dmy", "mdy" or "ymd"; a unit such as "ms"; or "excel".
  std::optional<TimeZone> zone;           // Of times that state no offset. UTC if unset.
  bool zone_required = false;             // Refuse such times when `zone` is unset.
  std::vector<std::string> missing;       // Texts and numbers that mean "no reading".
  std::optional<char> separator;          // ' ' is any run of blanks.
  std::optional<char> decimal_mark;
  // If set, it is told of each row that cannot be read, and reading goes on.
  std::function<void(const std::string& problem)> on_bad_row;
  // If set, it is told once if the rows may be several sensors', short of proof.
  std::function<void(const std::string& doubt)> on_doubt;
};

// One column of a table, oldest first.
struct Recording {
  std::vector<double> values;     // NaN where a reading is missing.
  std::vector<int64_t> times_ns;  // One for each value, or none.
};

// The table is faulty or ambiguous. The message names the cause and, if there is one, the flag that settles
// it. Options that cannot apply to the table throw std::invalid_argument instead.
class TableError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace takens
