#pragma once

#include "cleaning/slot_series.h"
#include "events/alarm.h"
#include "forecast/forecaster.h"

namespace takens {

// The forecast of the readings themselves: a counter's are summed, angles are wrapped, and all are within
// bounds.
void PredictReadings(const SlotSeries& series, const Forecaster& forecaster, const StreamSettings& settings,
                     std::span<const Alarm> alarms, Prediction& out);

}  // namespace takens
