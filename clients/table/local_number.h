#pragma once

#include <optional>
#include <string_view>

namespace takens {

// A number as some country writes it: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 or 1'234.5.
struct LocalNumber {
  double value = 0;
  char mark = 0;          // The decimal mark that the text shows or implies; 0 if it could be either.
  bool doubtful = false;  // As in 1,234: `mark` may instead group thousands, for 1000 times `value`.
};

std::optional<LocalNumber> ParseLocalNumber(std::string_view text);

constexpr char OtherDecimalMark(char mark) { return mark == '.' ? ',' : '.'; }

}  // namespace takens
