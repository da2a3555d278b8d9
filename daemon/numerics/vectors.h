#pragma once

#include <span>
#include <utility>

#include "numerics/api.h"

namespace takens::numerics {

// a . (b - offset)
TAKENS_NUMERICS double Dot(std::span<const double> a, const double* b, double offset = 0);

// The least and the greatest value that is not NaN.
TAKENS_NUMERICS std::pair<double, double> Extremes(std::span<const double> values);

// How many values in a row, from the first, lie in [low, high] as both bounds widen by `pace` at each.
TAKENS_NUMERICS size_t CountWithin(std::span<const double> values, double low, double high, double pace = 0);

// out = input^T matrix, for a row-major matrix of input.size() x out.size().
TAKENS_NUMERICS void Project(std::span<const double> input, const double* matrix, std::span<double> out);
TAKENS_NUMERICS void Project(std::span<const float> input, const float* matrix, std::span<float> out);

// Sorts each column of a row-major table of a few rows, so that the middle row holds the medians.
TAKENS_NUMERICS void SortColumns(std::span<double> table, size_t width);

// out[j] is the mean of the widths[j] values that precede block j - 1; block 0 ends just before `end`.
TAKENS_NUMERICS void BlockMeans(const double* end, std::span<const int> widths, double* out);

}  // namespace takens::numerics
