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

// Continues `series` from position `known` to its end: each value is `intercept` plus the dot product of
// `weights` with the earlier values that lie `delay` apart and end with the latest.
TAKENS_NUMERICS void IterateLinear(std::span<const double> weights, double intercept, size_t delay,
                                   std::span<double> series, size_t known);

}  // namespace takens::numerics
