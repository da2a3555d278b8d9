#pragma once

#include <span>
#include <string>

#include "analysis/backtest.h"
#include "analysis/gridded.h"

namespace takens::cli {

// A table of error, skill and coverage by lead. `naive` says what the naive forecast is.
std::string ScoresByLead(std::span<const ErrorScore> by_lead, const ErrorScore& overall,
                         std::span<const double> levels, std::string_view naive);

// That table, what was odd in the input and, for each limit, alarms, misses and warning
// times.
std::string DescribeBacktest(const BacktestReport& report, std::span<const double> levels);

// The same as a page of charts. `shown` is the latest part of the series.
std::string BacktestPage(std::string_view title, const BacktestReport& report, std::span<const double> levels,
                         const Gridded& shown);

}  // namespace takens::cli
