#pragma once

#include <cstdint>

namespace takens {

// Unix time in 2001, and an uptime of 12 days in milliseconds. From here on, Unix time is the likelier.
inline constexpr double kLeastUnixSeconds = 1e9;

// What the pace of a time that is a whole number with no unit says about that unit. Size alone cannot tell
// seconds from a device's uptime in milliseconds, which passes the present Unix time after three weeks.
enum class CountPace : uint8_t {
  kSeconds,
  kUnclear,
  kFinerThanSeconds,
};

// `step` is the usual difference between successive counts, and `first` the earliest of them.
CountPace JudgeCountPace(double first, double step);

}  // namespace takens
