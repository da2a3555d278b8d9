#pragma once

#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

// Correlation at each lag below `lags`, of values with mean zero. NaN marks a gap.
TAKENS_NUMERICS std::vector<double> Autocorrelation(std::span<const double> values, size_t lags);

// The reflection coefficients of an autoregression, by Burg's method, up to `order` of them. Each is shrunk
// by the chance that it is only sampling noise, so high orders cost little accuracy. weights[t] counts the
// equation that predicts values[t], and none spans a NaN.
TAKENS_NUMERICS std::vector<double> ReflectionCoefficients(std::span<const double> values,
                                                           std::span<const double> weights, size_t order);

// Levinson's recursion: the weights, oldest value first, that predict the next value.
TAKENS_NUMERICS std::vector<double> PredictorWeights(std::span<const double> reflections);

// The two functions below read `series` through taps: `weights`, oldest first, apply to values that lie
// `delay` apart and end just before the position in question. They work in blocks of this many positions.
inline constexpr size_t kTapBlock = 16;

// out[i] is the taps' sum for position `first` + i. The size of `out` is a whole number of blocks.
TAKENS_NUMERICS void SumTaps(std::span<const double> weights, size_t delay, const double* series,
                             size_t first, std::span<double> out);

// Continues `series` from position `known` for as many positions as `drive` has, a whole number of blocks.
// Each value is its drive plus the taps' sum.
TAKENS_NUMERICS void IterateTaps(std::span<const double> weights, size_t delay, std::span<const double> drive,
                                 double* series, size_t known);

}  // namespace takens::numerics
