#include "models/determinism.h"

#include "models/autoregression.h"
#include "numerics/least_squares.h"
#include "numerics/linear_prediction.h"
#include "numerics/reservoir.h"
#include "numerics/vectors.h"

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

// The mean one-step error at the origins of a small nonlinear regression, fitted on what comes before them.
double NonlinearError(const Series& series, std::span<const size_t> origins) {
  constexpr int kUnits = 64;
  const numerics::Reservoir reservoir({.units = kUnits, .radius = 0.8});
  const std::vector<double> values = series.Standardised();
  std::vector<double> state(kUnits);
  size_t position = 0;
  const auto run_to = [&](size_t origin) {
    for (; position < origin; ++position)
      reservoir.Step(std::isnan(values[position]) ? 0 : values[position], state);
  };
  const std::vector<size_t> earlier = series.Head(origins[0]).Origins(16, 1, 0, 1024);
  if (earlier.size() < 2 * kUnits) return INFINITY;
  numerics::RidgeRegression regression(kUnits);
  regression.Add(earlier.size(), [&](size_t i, std::span<double> row) {
    run_to(earlier[i]);
    std::ranges::copy(state, row.begin());
    row.back() = values[position];
    return true;
  });
  const std::vector<double> readout = regression.Solve(1e-6);
  double error = 0;
  for (const size_t origin : origins) {
    run_to(origin);
    error +=
        std::abs(numerics::Dot(state, readout.data()) + readout.back() - values[origin]) / origins.size();
  }
  return error * series.standard().scale;
}

}  // namespace

Determinism TestDeterminism(const Series& whole) {
  Determinism result{.time = TurningTime(whole)};
  const Series series = whole.Tail(std::min<size_t>(whole.size(), 4096));
  const double scale = whole.standard().scale;
  const std::vector<size_t> held_back = series.Origins(16, 1, series.held_back_from(), 200);
  const Autoregression linear = Autoregression::Brief(series);
  const size_t from = series.size() - std::min<size_t>(series.size() * 3 / 4, 800);
  result.leads = std::ceil(4.0 * result.time);
  result.origins = whole.Origins(1, result.leads, whole.size() - series.size() + from, 48);
  if (held_back.size() < 32 || result.origins.empty()) return result;
  result.linear_error = MeanError(linear, whole, result.origins, result.leads);
  const double step_error = MeanError(linear, series, held_back, 1);
  result.roughness = step_error / scale;

  // A flow is smooth, so even a linear model sees one step ahead. A map is not, but a nonlinear model does.
  // Where a linear model is already exact, there is nothing to find.
  const bool smooth = result.roughness < 0.15 && result.time < series.size() / 20.0;
  const bool linear_is_exact = result.linear_error < std::max(1.3 * step_error, 1e-6 * scale);
  const double nonlinear = NonlinearError(series, held_back) / (step_error + 1e-200);
  result.nonlinear = nonlinear < 0.6 && step_error > 1e-6 * scale;
  result.promising = result.nonlinear || (smooth && !linear_is_exact);
  return result;
}

}  // namespace takens
