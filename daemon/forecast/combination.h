#pragma once

#include "forecast/blend.h"

namespace takens {

// Fills in a forecast's blend and spread, and scales the prior's skew by its weight. `spreads` is laid out as
// its values. `volatility` scales them, except the prior's, which has seen the latest values for itself.
// Where the `requested` model answers, it takes all the weight.
void Combine(const Blend& blend, std::span<const double> spreads, double volatility,
             std::optional<size_t> requested, EnsembleForecast& forecast);

}  // namespace takens
