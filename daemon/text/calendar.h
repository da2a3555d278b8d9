#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

// A date and time as written, within the years 1679 to 2260.
struct ClockReading {
  int64_t ns = 0;  // Unix time if `has_offset`; otherwise the local reading, counted as if it were UTC.
  bool has_offset = false;  // The text said how it relates to UTC.

  bool operator==(const ClockReading&) const = default;
};

// How to read a date made of short numbers alone. A leading four-digit year or a month's name needs no order.
enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst, kYearFirst };

// Reads a date in any usual spelling, with an optional weekday, time of day, AM or PM, and offset:
// "2024-02-01T13:00:00.5Z", "20240201T130000", "Thu, 1 Feb 2024 13:00 GMT", "2/1/24 1:00 pm".
std::optional<ClockReading> ParseDate(std::string_view text, DateOrder order = DateOrder::kUnknown);

// Reads a date that follows a strftime format.
std::optional<ClockReading> ParseDate(std::string_view text, const std::string& format);

// Reads "13:00", "13:00:00.5" or "1:00 PM" as a time on 1 January 1970.
std::optional<ClockReading> ParseTimeOfDay(std::string_view text);

// Nanoseconds east of Greenwich, from "Z", "UTC", "+02:00", "-0330" or "GMT+2".
std::optional<int64_t> ParseUtcOffset(std::string_view text);

}  // namespace takens
