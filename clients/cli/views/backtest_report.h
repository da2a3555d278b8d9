#pragma once

#include <span>
#include <string>

#include "analysis/backtest.h"

namespace takens::cli {

// A table of error, skill and coverage by lead.
std::string ScoresByLead(std::span<const ErrorScore> by_lead, const ErrorScore& overall,
                         std::span<const double> levels);

// That table, what was odd in the input and, for each limit, alarms, misses and warning
// times.
std::string DescribeBacktest(const BacktestReport& report, std::span<const double> levels);

}  // namespace takens::cli
