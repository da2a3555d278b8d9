#pragma once

#include <cmath>

#include "series/table.h"

namespace takens {

// What arrived at the leads [first, end) of a forecast from `origin`.
struct Outcomes {
  const Table& table;
  uint64_t origin = 0;
  size_t first = 0;
  size_t end = 0;

  // NaN where a slot was not observed, or is no longer kept.
  double at(size_t lead) const {
    const uint64_t position = origin + lead - table.first();
    return position < table.slots.size() && table.slots[position] == Slot::kObserved ? table.target[position]
                                                                                     : NAN;
  }
};

}  // namespace takens
