#pragma once

#include <numeric>

#include "series/table.h"

namespace takens {

class Archive;

inline constexpr size_t kAnomalySpan = 48;  // Derived: the sum of LongWindow::kAnomalyBlocks.

inline bool AnyNan(const double* values, size_t count) {
  return std::isnan(std::reduce(values, values + count));
}

// A trimmed mean of the same phase over the latest `cycles` cycles, as of `delay` steps ago.
struct CycleProfile {
  double period = 1;
  uint32_t cycles = 1;
  double delay = 0;

  size_t Lag(size_t cycles_back) const { return std::lround(cycles_back * period + delay); }
  size_t steps() const { return std::lround(period); }

  // Writes the profile for the positions from `first` on, up to one period past the end of `values`.
  void Write(std::span<const double> values, size_t first, std::span<double> out) const;
  // The profile from kAnomalySpan slots before the table's end to `leads` after, through its cache.
  std::span<const double> Latest(const Table& table, size_t leads) const;
  bool operator==(const CycleProfile&) const = default;
  void Transfer(Archive& archive);
};

}  // namespace takens
