#pragma once

#include <array>
#include <vector>

#include "models/catalogue.h"
#include "stream/stream.h"

namespace takens {

using NaiveForecasts = std::array<std::vector<double>, kNaiveModels>;

// What each of the stream's own naive models forecasts, so that skill means the same as in its status.
// A counter's are of its increments, summed from `latest_reading`.
NaiveForecasts ForecastNaively(const Stream& stream, size_t horizon, double latest_reading);

}  // namespace takens
