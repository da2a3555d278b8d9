#pragma once

#include <cstdint>
#include <vector>

namespace takens {

// Another signal, on the target's grid.
struct InputColumn {
  uint64_t first = 0;          // The slot of the first value.
  std::vector<double> values;  // NaN where there is none.
  bool known_ahead = false;    // Its future is given, as a schedule's is.
};

}  // namespace takens
