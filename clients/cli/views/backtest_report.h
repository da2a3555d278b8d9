#pragma once

#include <span>
#include <string>

#include "analysis/backtest.h"

namespace takens::cli {

// Error by lead, skill, coverage, what was odd in the input and, for each limit, alarms, misses and warning
// times.
std::string DescribeBacktest(const BacktestReport& report, std::span<const double> levels);

}  // namespace takens::cli
