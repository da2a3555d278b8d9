#include "models/determinism.h"

#include "models/cycles.h"
#include "models/iterated/autoregression.h"
#include "numerics/least_squares.h"
#include "numerics/reservoir.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned. Errors are in standard deviations.
constexpr double kTurnCorrelation = 0.85;
constexpr size_t kTestValues = 4096;                                    // The test reads only the latest.
constexpr numerics::ReservoirShape kProbe{.units = 64, .radius = 0.8};  // The small nonlinear model.
constexpr size_t kProbeWashout = 16, kProbeRows = 1024;
constexpr double kProbePenalty = 1e-6;
constexpr size_t kLeastStepOrigins = 32, kMostStepOrigins = 200;  // To score one step ahead.
constexpr double kRunRadians = 4.0;        // The length of the runs that score several steps,
constexpr size_t kRunOrigins = 48;         // their number,
constexpr size_t kRunStretch = 800;        // and the latest steps in which they start.
constexpr double kMostSmoothError = 0.15;  // A smooth signal errs less than this one step ahead,
constexpr double kLeastRadians = 20.0;     // and turns at least this far in the values tested.
constexpr double kExactGrowth = 1.3;       // A linear model is exact if its error grows less than this,
constexpr double kExactError = 1e-6;       // or stays below this.
constexpr double kNonlinearError = 0.6;    // The probe must cut the linear error to this share.

// For a sinusoid the correlation is cos(lag / time); this reads it where it first falls to kTurnCorrelation.
double TurningTime(const Series& series) {
  const std::vector<double> correlation = Correlogram(series);
  size_t lag = 1;
  while (lag + 1 < correlation.size() && correlation[lag] > kTurnCorrelation) ++lag;
  return lag / std::acos(std::clamp(correlation[lag], -1.0, kTurnCorrelation));
}

// The mean one-step error at the origins of a small nonlinear regression, fitted on what comes before them.
double NonlinearError(const Series& series, std::span<const size_t> origins) {
  const numerics::Reservoir reservoir(kProbe);
  const std::vector<double> values = series.Standardised();
  std::vector<double> state(kProbe.units);
  size_t position = 0;
  const auto run_to = [&](size_t origin) {
    for (; position < origin; ++position)
      reservoir.Step(std::isnan(values[position]) ? 0 : values[position], state);
  };
  const std::vector<size_t> earlier = series.Head(origins[0]).Origins(kProbeWashout, 1, 0, kProbeRows);
  if (earlier.size() < 2 * kProbe.units) return INFINITY;
  numerics::RidgeRegression regression(kProbe.units);
  regression.Add(earlier.size(), [&](size_t i, std::span<double> row) {
    run_to(earlier[i]);
    std::ranges::copy(state, row.begin());
    row.back() = values[position];
    return true;
  });
  const std::vector<double> readout = regression.Solve(kProbePenalty);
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
  const Series series = whole.Tail(std::min<size_t>(whole.size(), kTestValues));
  const double scale = whole.standard().scale;
  const auto held_back = series.Origins(kProbeWashout, 1, series.held_back_from(), kMostStepOrigins);
  const Autoregression linear = Autoregression::LowOrder(series);
  const size_t from =
      series.size() -
      std::min(series.size() * (Series::kHeldBackPart - 1) / Series::kHeldBackPart, kRunStretch);
  result.leads = std::ceil(kRunRadians * result.time);
  result.origins = whole.Origins(1, result.leads, whole.size() - series.size() + from, kRunOrigins);
  if (held_back.size() < kLeastStepOrigins || result.origins.empty()) return result;
  result.linear_error = MeanError(linear, whole, result.origins, result.leads);
  const double step_error = MeanError(linear, series, held_back, 1);
  result.roughness = step_error / scale;

  // A flow is smooth, so even a linear model sees one step ahead. A map is not, but a nonlinear model does.
  // Where a linear model is already exact, there is nothing to find.
  const bool smooth = result.roughness < kMostSmoothError && result.time < series.size() / kLeastRadians;
  const bool linear_is_exact = result.linear_error < std::max(kExactGrowth * step_error, kExactError * scale);
  const double nonlinear = NonlinearError(series, held_back) / (step_error + kTiny);
  result.nonlinear = nonlinear < kNonlinearError && step_error > kExactError * scale;
  result.plausible = result.nonlinear || (smooth && !linear_is_exact);
  return result;
}

}  // namespace takens
