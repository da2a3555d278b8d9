#include "views/forecast_table.h"

#include "console/text_table.h"
#include "console/wording.h"
#include "text/timestamp.h"
#include "wire/forecast_rows.h"

namespace takens::cli {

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
    if (const std::optional<int64_t> time_ns = StepTimeNs(forecast, k)) row[1] = FormatTime(*time_ns);
    for (const Band& band : prediction.bands)
      row.insert(row.end(), {Brief(band.lower[k], spread), Brief(band.upper[k], spread)});
    table.Add(std::move(row));
  }
  return table.Take();
}

}  // namespace takens::cli
