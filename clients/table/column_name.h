#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What the name of a column says about it.

namespace takens {

// Whether the names have the same words: letter case, blanks and punctuation aside.
bool SameWords(std::string_view a, std::string_view b);

// "Temp" for "Temp (°C)", "Temp [°C]" and "Temp, °C".
std::string_view WithoutUnit(std::string_view name);

// The name means the time and nothing else, as "Timestamp" and "time (ms)" do.
bool NamesTime(std::string_view name);

// One of its words speaks of time, as in "created_time", and also in "response time".
bool MentionsTime(std::string_view name);

// It names a row number or an identifier, not a measurement.
bool NamesLabel(std::string_view name);

// It names a device's count since it started, which has no customary unit.
bool NamesUptime(std::string_view name);

// The nanoseconds in the unit that ends a name such as "time_ms".
std::optional<int64_t> TimeUnitInName(std::string_view name);

}  // namespace takens
