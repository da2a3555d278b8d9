#pragma once

#include "forecast/blend.h"

namespace takens {

// Fills in a forecast's blend and spread, and scales the prior's skew by its share. `spreads` is laid out as
// its values. `volatility` is a factor for the spread. Where the `requested` model answers, it takes all the
// weight.
void Combine(const Blend& blend, std::span<const double> spreads, double volatility,
             std::optional<size_t> requested, EnsembleForecast& forecast);

}  // namespace takens
