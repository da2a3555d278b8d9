#include "analysis/backtest.h"

#include <cmath>

namespace takens {

BacktestReport Backtest(const StreamSettings& settings, const Samples& samples,
                        const BacktestOptions& options) {
  Validate(settings);
  BacktestReport report{.length = samples.values.size()};
  report.from = options.from.value_or(report.length / 4 + 1);
  report.every = options.every.value_or(1);
  Stream stream(settings, Training::kLockstep);
  Forecast forecast;
  std::vector<double> actuals;
  for (size_t i = 0; i < report.length; ++i) {
    const auto times_ns = samples.times_ns.empty() ? samples.times_ns : samples.times_ns.subspan(i, 1);
    if (!stream.Add({samples.values.subspan(i, 1), times_ns}, report.events)) continue;
    if (i + 1 < report.from || (i + 1 - report.from) % report.every != 0 || !options.on_forecast) continue;
    stream.Predict(forecast);
    actuals.assign(forecast.prediction.values.size(), NAN);
    for (size_t k = 0; k < actuals.size() && i + 1 + k < report.length; ++k) {
      actuals[k] = samples.values[i + 1 + k];
    }
    options.on_forecast(forecast, actuals);
    ++report.forecasts;
  }
  report.status = stream.status();
  return report;
}

Forecast ForecastAfter(const StreamSettings& settings, const Samples& samples,
                       const std::function<void(double)>& /*on_progress*/) {
  Validate(settings);
  Stream stream(settings, Training::kLockstep);
  std::vector<Event> events;
  if (!stream.Add(samples, events)) throw std::runtime_error("the series holds no reading");
  Forecast forecast;
  stream.Predict(forecast);
  return forecast;
}

}  // namespace takens
