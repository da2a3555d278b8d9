#pragma once

#include <cstddef>

namespace takens {

// A fit reads only so many of the latest steps, since it takes twenty times their memory. Derived: at 1 Hz it
// is the least power of two in which a weekly cycle can be found.
inline constexpr size_t kMostFittedSteps = size_t{1} << 21;

}  // namespace takens
