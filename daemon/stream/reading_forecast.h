#pragma once

#include "cleaning/slot_series.h"
#include "forecast/forecaster.h"

namespace takens {

// The forecast of the readings themselves: a counter's are summed, and all are within the physical bounds.
void PredictReadings(const SlotSeries& series, const Forecaster& forecaster, const StreamSettings& settings,
                     Prediction& out);

}  // namespace takens
