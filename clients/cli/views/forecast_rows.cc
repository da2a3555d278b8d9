#include "views/forecast_rows.h"

#include <fmt/format.h>

#include <cmath>

#include "console/text_table.h"
#include "console/wording.h"
#include "text/number.h"
#include "text/timestamp.h"

namespace takens::cli {
namespace {

void AppendStepTime(std::string& out, const Forecast& forecast, size_t index) {
  int64_t time_ns = 0;
  if (!forecast.start_time_ns || (index > 0 && !forecast.step_ns)) return;
  if (__builtin_mul_overflow(index, forecast.step_ns.value_or(0), &time_ns) ||
      __builtin_add_overflow(time_ns, *forecast.start_time_ns, &time_ns))
    return;
  AppendTime(out, time_ns);
}

}  // namespace

std::string ForecastCsvHeader(std::span<const double> levels, bool with_actuals) {
  std::string header = "origin,step,time,forecast";
  for (const double level : levels) header += fmt::format(",lo{0},hi{0}", LevelName(level));
  return header + (with_actuals ? ",actual\n" : "\n");
}

void AppendForecastCsv(std::string& out, const Forecast& forecast, std::span<const double> actuals) {
  const Prediction& prediction = forecast.prediction;
  const fmt::format_int origin(forecast.origin);
  for (size_t k = 0; k < prediction.values.size(); ++k) {
    const fmt::format_int step(k + 1);
    out.append(origin.data(), origin.size()).append(1, ',').append(step.data(), step.size()).push_back(',');
    AppendStepTime(out, forecast, k);
    AppendNumber(out += ',', prediction.values[k]);
    for (const Band& band : prediction.bands) {
      AppendNumber(out += ',', band.lower[k]);
      AppendNumber(out += ',', band.upper[k]);
    }
    if (!actuals.empty()) out += ',';
    if (!actuals.empty() && std::isfinite(actuals[k])) AppendNumber(out, actuals[k]);
    out += '\n';
  }
}

std::string ForecastTable(const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  TextTable table(">");
  std::vector<std::string> heading = {"Step", forecast.start_time_ns ? "Time" : "", "Forecast"};
  for (const Band& band : prediction.bands) {
    heading.insert(heading.end(), {LevelName(band.level) + "% low", LevelName(band.level) + "% high"});
  }
  table.Add(heading);
  const double spread =
      prediction.bands.empty() ? 0 : prediction.bands[0].upper[0] - prediction.bands[0].lower[0];
  for (size_t k = 0; k < prediction.values.size(); ++k) {
    std::vector<std::string> row = {std::to_string(k + 1), "", Brief(prediction.values[k], spread)};
    AppendStepTime(row[1], forecast, k);
    for (const Band& band : prediction.bands)
      row.insert(row.end(), {Brief(band.lower[k], spread), Brief(band.upper[k], spread)});
    table.Add(std::move(row));
  }
  return table.Take();
}

}  // namespace takens::cli
