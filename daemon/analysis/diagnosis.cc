#include "analysis/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/backtest.h"
#include "analysis/noise_level.h"
#include "models/cycles.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr size_t kFewestReadings = 64;

// The models try any likely cycle, and drop one that does not help. To be claimed, its swings over half a
// cycle must come back after one cycle and after two, more alike than chance would have them.
bool Recurs(std::span<const double> values, size_t cycle) {
  if (values.size() < 4 * cycle) return false;
  std::vector<double> swings;
  for (size_t t = cycle / 2; t < values.size(); ++t) swings.push_back(values[t] - values[t - cycle / 2]);
  const std::vector<double> correlation = numerics::Autocorrelation(swings, 2 * cycle + 1);
  const double chance = std::max(0.15, 1.5 * std::sqrt(static_cast<double>(cycle) / values.size()));
  return correlation[cycle] > chance && correlation[2 * cycle] > chance;
}

// Long enough to see skill end, where it does: six Lyapunov times, or a cycle and a few delays.
int64_t HorizonToTry(const Diagnosis& diagnosis, size_t steps) {
  double horizon = std::max(8 * diagnosis.information.delay, 32);
  if (!diagnosis.cycles.empty()) horizon = std::max<double>(horizon, diagnosis.cycles.back());
  if (const auto& line = diagnosis.divergence.line) horizon = std::max(horizon, 6 / line->exponent);
  return static_cast<int64_t>(std::min({horizon, steps / 16.0, 1000.0}));
}

}  // namespace

Diagnosis Diagnose(const Gridded& series, const LearningOptions& options) {
  const Series view(series.values, series.slots);
  if (view.observed() < kFewestReadings) {
    throw std::runtime_error(fmt::format(
        "only {} of the series' {}{} steps hold a reading, and an analysis needs {}", view.observed(),
        view.size() < series.length ? "latest " : "", view.size(), kFewestReadings));
  }
  if (view.constant()) throw std::runtime_error("the series is constant, so there is nothing to analyse");

  const std::vector<double> values = view.Standardised();
  Diagnosis diagnosis{.standard = view.standard(),
                      .information = MeasureMutualInformation(values),
                      .cycles = FindCycles(view)};
  std::erase_if(diagnosis.cycles, [&](int cycle) { return !Recurs(values, cycle); });
  const int delay = diagnosis.information.delay;
  const Embedding matrix = ChooseDelayMatrix(values, options);
  if (2 * matrix.window() > values.size()) {
    throw InvalidSettings(
        fmt::format("a delay vector of {} steps is over half of the series: lower --dimension or --delay",
                    matrix.window()));
  }
  diagnosis.attractor = Reconstruct(values, matrix);

  // A filled slot is a forecast, and would pass for determinism.
  std::vector<double> readings = series.Readings();
  for (double& reading : readings) reading = diagnosis.standard.From(reading);
  diagnosis.neighbours = CountFalseNeighbours(readings, delay, std::min(NoiseByDifferences(readings), 1.0));
  diagnosis.divergence = MeasureDivergence(readings, delay, diagnosis.neighbours.noise);
  if (diagnosis.divergence.line && !diagnosis.neighbours.dimension) {
    diagnosis.divergence.line.reset();
    diagnosis.divergence.doubt = "neighbours part, but no embedding makes the series deterministic";
  }
  // Any wandering signal lingers at some levels.
  if (!diagnosis.divergence.line || !diagnosis.attractor.continuous) diagnosis.attractor.wings = 0;
  return diagnosis;
}

StreamStatus TryForecasting(const Gridded& series, const Diagnosis& diagnosis, std::optional<Extent> horizon,
                            const LearningOptions& options, const std::function<void(double)>& on_progress) {
  if (horizon && horizon->is_duration() && !series.step_ns)
    throw InvalidSettings("the samples have no times, so a duration for --horizon needs --step");
  StreamSettings settings{.learning = options};
  const std::vector<double> readings = series.Readings();
  const size_t steps = std::min<size_t>(readings.size(), settings.history.steps);
  settings.horizon.steps =
      horizon ? horizon->StepsOf(series.step_ns.value_or(1)) : HorizonToTry(diagnosis, steps);
  settings.history.steps = std::max(settings.history.steps, kMinHistoryHorizons * settings.horizon.steps);
  return Backtest(settings, {std::span(readings).last(steps)}, {.from = steps, .on_progress = on_progress})
      .status;
}

}  // namespace takens
