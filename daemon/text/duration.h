#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

inline constexpr int64_t kMicrosecondNs = 1000;
inline constexpr int64_t kMillisecondNs = 1000 * kMicrosecondNs;
inline constexpr int64_t kSecondNs = 1000 * kMillisecondNs;
inline constexpr int64_t kMinuteNs = 60 * kSecondNs;
inline constexpr int64_t kHourNs = 60 * kMinuteNs;
inline constexpr int kHoursOfDay = 24;
inline constexpr int64_t kDayNs = kHoursOfDay * kHourNs;
inline constexpr int64_t kMeanMonthNs = 2'629'746 * kSecondNs;  // Of the Gregorian calendar.

// Nanoseconds from "250ms", "1.5h", "1h30m" or "10 min". The units are ns, us, ms, s, m, h, d, w and mo, or
// their names. A bare number, a negative one and more than 292 years are refused.
std::optional<int64_t> ParseDuration(std::string_view text);

// Nanoseconds in one of those units.
std::optional<int64_t> ParseDurationUnit(std::string_view name);

// Exact, as in "1h30m", "2.5s" or "250ms": ParseDuration reads it back.
std::string FormatDuration(int64_t duration_ns);

// For people: the two largest units of a long duration, or three digits of a short one.
std::string FormatRoughDuration(int64_t duration_ns);

}  // namespace takens
