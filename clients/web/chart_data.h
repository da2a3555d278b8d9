#pragma once

#include <span>
#include <string>

#include "analysis/attractor.h"
#include "analysis/gridded.h"
#include "engine/report.h"
#include "stream/event.h"

// The core's results as JSON, in the shapes that charts/ draws. Those that the protocol has keep its form.

namespace takens {

std::string StatusJson(const StreamReport& report);
std::string ForecastJson(const Forecast& forecast);
std::vector<std::string> EventsJson(std::string_view stream, std::span<const Event> events);
// `readings` stand in for the series' values, and have NaN where nothing was read.
std::string HistoryJson(const Gridded& series, std::span<const double> readings);
std::string AttractorJson(Attractor attractor);

}  // namespace takens
