#pragma once

#include <string>

#include "stream/forecast.h"

namespace takens::cli {

// A forecast for people, one row for each step.
std::string ForecastTable(const Forecast& forecast);

}  // namespace takens::cli
