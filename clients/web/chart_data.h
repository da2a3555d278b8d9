#pragma once

#include <span>
#include <string_view>

#include "analysis/attractor.h"
#include "analysis/gridded.h"
#include "engine/report.h"
#include "events/event.h"
#include "web/json_text.h"

// The core's results as JSON, in the shapes that charts/ draws. Those that the protocol has keep its form.

namespace takens {

json::value StatusJson(const StreamReport& report);
json::value ForecastJson(const Forecast& forecast);
json::array EventsJson(std::string_view stream, std::span<const Event> events);
// `readings` stand in for the series' values, and have NaN where nothing was read.
json::value HistoryJson(const Gridded& series, std::span<const double> readings);
json::value AttractorJson(Attractor attractor);

}  // namespace takens
