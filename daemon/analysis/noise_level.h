#pragma once

#include <span>

namespace takens {

// An upper bound on the standard deviation of white noise in `values`, which have NaN in gaps. Differencing
// again and again wears a smooth signal away, and multiplies the noise's variance by a known factor.
double NoiseByDifferences(std::span<const double> values);

// The standard deviation of normal values with this mean size.
inline double DeviationOfMeanSize(double mean_size) { return 1.2533141373155 * mean_size; }

}  // namespace takens
