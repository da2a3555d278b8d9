#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/time_zone.h"

// Times are nanoseconds since 1970 UTC. A `unit_ns` is the unit of an epoch number, as ParseDurationUnit
// gives it; when it is not given, the number's size decides.

namespace takens {

// The largest of s, ms, us and ns in which `count` falls before the year 2261.
int64_t GuessEpochUnit(double count);

// An epoch number, or a date that leaves no doubt (see ParseDate). A date with no offset is read in `zone`.
std::optional<int64_t> ParseTime(std::string_view text, std::optional<int64_t> unit_ns = std::nullopt,
                                 const TimeZone& zone = {});

// RFC 3339 in UTC, with 0, 3, 6 or 9 decimals as needed: "2024-02-01T13:00:00.250Z".
std::string FormatTime(int64_t time_ns);
void AppendTime(std::string& out, int64_t time_ns);

}  // namespace takens
