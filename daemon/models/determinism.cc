#include "models/determinism.h"

#include "models/analogues.h"
#include "models/autoregression.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

// For a sinusoid the correlation is cos(lag / time); this reads it where it first falls below 0.85.
double TurningTime(const Series& series) {
  const std::vector<double> correlation =
      numerics::Autocorrelation(series.Standardised(), series.size() / 4 + 2);
  size_t lag = 1;
  while (lag + 1 < correlation.size() && correlation[lag] > 0.85) ++lag;
  return lag / std::acos(std::clamp(correlation[lag], -1.0, 0.85));
}

}  // namespace

Determinism TestDeterminism(const Series& whole) {
  Determinism result{.time = TurningTime(whole)};
  const Series series = whole.Tail(std::min<size_t>(whole.size(), 4096));
  const double scale = whole.standard().scale;
  const Autoregression linear = Autoregression::Brief(series);
  const Analogues analogues{.length = 3, .count = 3};
  double linear_error = 0;
  double analogue_error = 0;
  double count = 0;
  const size_t from = series.size() - std::min<size_t>(series.size() * 3 / 4, 800);
  for (const size_t origin : series.Origins(4, 1, from, 200)) {
    const double actual = series.values()[origin];
    const double error = actual - linear.Next(series.Before(origin));
    double value = 0;
    double spread = 0;
    if (std::isnan(error) ||
        !analogues.Predict(series.values().first(origin), scale, {{&value, 1}, {&spread, 1}}))
      continue;
    linear_error += std::abs(error) / scale;
    analogue_error += std::abs(actual - value) / scale;
    ++count;
  }
  result.leads = std::ceil(4.0 * result.time);
  result.origins = whole.Origins(1, result.leads, whole.size() - series.size() + from, 48);
  if (count < 64 || result.origins.empty()) return result;
  result.linear_error = MeanError(linear, whole, result.origins, result.leads);

  result.roughness = linear_error / count;

  // A flow is smooth, so even a linear model sees one step ahead. A map is not, but its analogues are close.
  // Where a linear model is already exact, there is nothing to find.
  const bool smooth = linear_error < 0.22 * count && result.time < series.size() / 20.0;
  const bool linear_is_exact =
      result.linear_error < 1.3 * scale * linear_error / count || result.linear_error < 1e-6 * scale;
  result.promising = analogue_error < 0.6 * linear_error || (smooth && !linear_is_exact);
  return result;
}

}  // namespace takens
