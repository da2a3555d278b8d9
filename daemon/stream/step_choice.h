#pragma once

#include <cstdint>
#include <string>

namespace takens {

// A horizon given as a duration, with no step, gets at most this many leads.
inline constexpr int64_t kMaxChosenLeads = 120;

// In the largest unit that divides it, as the flags take it: "90s", "6h".
std::string DescribeDuration(int64_t duration_ns);

}  // namespace takens
