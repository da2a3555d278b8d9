#include "analysis/free_runs.h"

#include <cmath>

#include "models/iterated/iterated_mlp.h"
#include "models/iterated/iterated_ridge.h"

namespace takens {
namespace {

constexpr size_t kLeadsJudged = 32;  // When a model chooses its own embedding.

// NaN where the model does not vouch.
std::vector<double> ForecastFrom(const Model& model, const Series& series, size_t origin, size_t steps) {
  std::vector<double> values(steps);
  std::vector<double> spreads(steps);
  const size_t answered = model.Forecast(series.Before(origin), {}, {values, spreads});
  std::fill(values.begin() + answered, values.end(), NAN);
  return values;
}

FreeRuns::Trial TryModel(const Model& model, const Series& series, size_t origin) {
  const size_t steps = series.size() - origin;
  FreeRuns::Trial trial{.free_run = ForecastFrom(model, series, origin, steps)};
  double squares = 0;
  double count = 0;
  for (size_t t = origin; t < series.size(); ++t) {
    trial.one_step.push_back(ForecastFrom(model, series, t, 1)[0]);
    const double error = trial.one_step.back() - series.Target(t);
    if (std::isnan(error)) continue;
    squares += error * error;
    ++count;
  }
  trial.one_step_error = std::sqrt(squares / count);
  for (size_t& lead = trial.valid_steps; lead < steps && std::isfinite(trial.free_run[lead]); ++lead) {
    if (std::abs(trial.free_run[lead] - series.Target(origin + lead)) > 0.4 * series.standard().scale) break;
  }
  return trial;
}

}  // namespace

FreeRuns RunFree(const Series& series, size_t training_steps, size_t steps, const LearningOptions& options) {
  FreeRuns runs{.origin = series.size() - steps};
  runs.training_steps = std::min(training_steps, runs.origin);
  const Series training = series.Head(runs.origin).Tail(runs.training_steps);
  if (training.constant()) return runs;
  const std::function<bool()> proceed = [] { return true; };
  const FitRequest request{.series = training,
                           .horizon = kLeadsJudged,
                           .options = options,
                           .review = true,
                           .seed = options.seed,
                           .proceed = proceed};
  if (const Fit ridge = IteratedRidge::Train(request)) runs.ridge = TryModel(*ridge, series, runs.origin);
  if (const Fit mlp = IteratedMlp::Train(request)) {
    runs.mlp = TryModel(*mlp, series, runs.origin);
    const std::vector<float>& loss = static_cast<const IteratedMlp&>(*mlp).training_loss();
    runs.mlp_loss.assign(loss.begin(), loss.end());
  }
  return runs;
}

}  // namespace takens
