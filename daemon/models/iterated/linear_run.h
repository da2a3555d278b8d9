#pragma once

#include <span>

#include "series/history.h"

namespace takens {

// A linear predictor of the next value, iterated:
//
//   x[t] - mean = intercept + sum over k of weights[k] (x[t - 1 - (n - 1 - k) delay] - mean).
//
// A long window changes little from one step to the next. So the part of each sum that comes from before the
// latest round step is kept in the table's cache, and a forecast works only through the few values since.
struct LinearRun {
  std::span<const double> weights;
  size_t delay = 1;
  double mean = 0;
  double intercept = 0;

  size_t window() const { return (weights.size() - 1) * delay + 1; }
  // The table must end with window() unbroken values.
  void Write(const Table& table, std::span<double> out) const;
};

}  // namespace takens
