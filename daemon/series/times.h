#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

// A sensor may send any 64 bits as a time, so arithmetic on times must not overflow.

namespace takens {

inline double Between(int64_t from_ns, int64_t to_ns) {
  int64_t difference = 0;
  if (__builtin_sub_overflow(to_ns, from_ns, &difference)) {
    return static_cast<double>(to_ns) - static_cast<double>(from_ns);
  }
  return static_cast<double>(difference);
}

// The nearest integer, saturating. Halves go up.
inline int64_t Rounded(double number) {
  constexpr double kLimit = 9e18;
  const double raised = std::clamp(number + 0.5, -kLimit, kLimit);
  const auto whole = static_cast<int64_t>(raised);
  return whole - (static_cast<double>(whole) > raised ? 1 : 0);
}

// Rounds down, also before 1970.
inline int64_t FloorDivided(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

inline int64_t Shifted(int64_t time_ns, double by_ns) {
  int64_t sum = 0;
  if (!__builtin_add_overflow(time_ns, Rounded(by_ns), &sum)) return sum;
  return by_ns > 0 ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
}

}  // namespace takens
