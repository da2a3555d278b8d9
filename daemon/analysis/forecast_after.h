#pragma once

#include "stream/stream.h"

namespace takens {

// The forecast that follows the last sample. Past four histories, only the latest is replayed with training.
Forecast ForecastAfter(const StreamSettings& settings, const Samples& samples,
                       const std::function<void(double share)>& on_progress = {});

}  // namespace takens
