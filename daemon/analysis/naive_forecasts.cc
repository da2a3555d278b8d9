#include "analysis/naive_forecasts.h"

#include <algorithm>

namespace takens {

NaiveForecasts ForecastNaively(const Stream& stream, size_t horizon, double latest_reading) {
  const bool counter = stream.settings().counter;
  const Past past = stream.history().past();
  NaiveForecasts forecasts;
  forecasts[0].assign(horizon, counter ? 0 : latest_reading);
  std::vector<double> spreads(horizon);
  for (size_t m = 0; m < kNaiveModels; ++m) {
    forecasts[m].resize(horizon);
    const size_t vouched = stream.naive_model(m).Forecast(past, {}, {forecasts[m], spreads});
    // The last value stands in where a model has nothing to say.
    if (m > 0) std::copy(forecasts[0].begin() + vouched, forecasts[0].end(), forecasts[m].begin() + vouched);
  }
  if (!counter) return forecasts;
  for (std::vector<double>& forecast : forecasts) {
    double total = latest_reading;
    for (double& value : forecast) value = total += value;
  }
  return forecasts;
}

}  // namespace takens
