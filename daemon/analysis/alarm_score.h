#pragma once

#include <span>

#include "analysis/backtest.h"

namespace takens {

// Sets one limit's events against the readings that passed it, which are in order of origin.
AlarmScore ScoreAlarm(const Alarm& alarm, std::span<const AlarmScore::Moment> passes,
                      const BacktestReport& report);

}  // namespace takens
