#pragma once

#include <span>
#include <vector>

namespace takens {

// How much a value tells of the one some steps later, and the delay that this suggests for an embedding
// (Fraser and Swinney, 1986).
struct MutualInformation {
  std::vector<double> lags;  // From 1. They thin out as they grow.
  std::vector<double> bits;
  int delay = 1;
  bool settled = true;  // False if it was still falling at the longest lag that the series can show.
};

// `values` are standardised, with NaN in gaps, and are not all NaN.
MutualInformation MeasureMutualInformation(std::span<const double> values);

}  // namespace takens
