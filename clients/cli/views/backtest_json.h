#pragma once

#include <span>

#include "analysis/backtest.h"
#include "web/json_text.h"

namespace takens::cli {

// All that DescribeBacktest says, unrounded and unabridged. docs/cli.md lists the fields.
json::value BacktestJson(const BacktestReport& report, std::span<const double> levels);

}  // namespace takens::cli
