#pragma once

#include <span>
#include <string>

#include "stream/forecast.h"

namespace takens::cli {

// A forecast as CSV, one row for each step, in digits that read back exactly.
std::string ForecastCsvHeader(std::span<const double> levels, bool with_actuals);
// `actuals` is empty, or has the outcome of each step, NaN if unknown.
void AppendForecastCsv(std::string& out, const Forecast& forecast, std::span<const double> actuals = {});

// The same for people.
std::string ForecastTable(const Forecast& forecast);

}  // namespace takens::cli
