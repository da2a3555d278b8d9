#pragma once

#include <cstdint>
#include <optional>

#include "analysis/backtest.h"

namespace takens::cli {

// One that is still firing at the end may yet come true.
inline bool IsFalseAlarm(const AlarmScore::Firing& firing) { return !firing.came_true && firing.end; }

struct AlarmTotals {
  uint64_t false_alarms = 0;
  uint64_t missed = 0;
  // Over the crossings that had a warning, if any had.
  std::optional<uint64_t> median_warning_steps;
  std::optional<uint64_t> shortest_warning_steps;
};

AlarmTotals TotalsOf(const AlarmScore& score);

}  // namespace takens::cli
