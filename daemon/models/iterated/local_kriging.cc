#include "models/iterated/local_kriging.h"

#include <numeric>

#include "archive/archive.h"
#include "models/free_run_score.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Values and errors are in standard deviations.
constexpr size_t kLeastKrigingValues = 320, kMostKrigingValues = 16384;
constexpr double kFirstWindowRadians = 6, kWindowStep = 1.5;
constexpr size_t kLeastKrigingWindow = 2, kMostKrigingWindow = 256;
constexpr size_t kRunPerKrigingWindow = 6;  // The typical run over the longest window.
constexpr double kNuggetStep = 10, kLeastNugget = 1e-7, kMostNugget = 1;
constexpr size_t kKrigingRuns = 48;
// A short window gives more digits at first and is lost sooner, so digits beyond these earn nothing.
constexpr double kLeastScoredError = 0.03;
// Runs end once they are lost, so they may be this much longer than usual.
constexpr double kRunLengthFactor = 3;
constexpr double kMostKrigingError = 0.8;  // Over a linear model's, across most of a turn,
constexpr double kHopelessError = 1;       // and before the settings have been searched.
constexpr double kMostFirstError = 0.05;   // One step ahead, unless the signal is plainly nonlinear.
constexpr double kLostRunError = 1;        // Booked at each lead after a run is lost.
constexpr double kReachPerValidStep = 5;   // Hardly any run lasts longer.
constexpr float kMostSavedExample = 1e6;   // A sanity bound.

// Standardised, with NaN wherever nothing was observed.
std::vector<float> Examples(const Series& series) {
  std::vector<float> values(series.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = series.standard().From(series.Target(i));
  return values;
}

}  // namespace

Fit LocalKriging::Train(const FitRequest& request) {
  const Series series = request.series.Tail(std::min(request.series.size(), kMostKrigingValues));
  if (series.constant() || series.observed() < kLeastKrigingValues) return nullptr;
  const Determinism& test = request.determinism();
  const auto* earlier = request.Earlier<LocalKriging>();
  const size_t longest = std::min(series.typical_run() / kRunPerKrigingWindow, kMostKrigingWindow);
  if ((!earlier && !test.plausible) || longest < kLeastKrigingWindow) return nullptr;

  auto model = std::make_unique<LocalKriging>();
  model->standard_ = series.standard();
  if (earlier) model->nugget_ = earlier->nugget_;
  const std::vector<float> values = Examples(series);
  const size_t first_window = earlier ? earlier->map_.window() : kFirstWindowRadians * test.time;
  model->map_ = {values, std::clamp(first_window, kLeastKrigingWindow, longest)};
  const size_t leads = FreeRunScore::Leads(kRunLengthFactor * test.time, series.typical_run());
  const std::vector<size_t> origins = series.Origins(longest, leads, 0, kKrigingRuns);
  if (origins.empty()) return nullptr;
  const std::vector<double> inputs = series.Standardised();
  Trial best = Try(model->map_, model->nugget_, inputs, origins, leads);
  const auto beats_linear = [&](double factor) {
    const auto errors = std::span(best.errors).first(std::min(test.leads, leads));
    return std::reduce(errors.begin(), errors.end()) / errors.size() * series.standard().scale <
           factor * test.linear_error;
  };
  if (!earlier && !beats_linear(kHopelessError)) return nullptr;
  // A noisy daily cycle beats a short linear model too, and the direct models forecast it better.
  if (!test.nonlinear && best.errors[0] > kMostFirstError) return nullptr;

  const auto improves = [&](const numerics::KrigingMap& map, double nugget) {
    Trial trial = Try(map, nugget, inputs, origins, leads);
    if (trial.loss >= best.loss) return false;
    best = std::move(trial);
    return true;
  };
  const auto scale_window = [&](double factor) {
    const size_t window = std::lround(factor * model->map_.window());
    if (window < kLeastKrigingWindow || window > longest || !request.proceed()) return false;
    numerics::KrigingMap map(values, window);
    if (!improves(map, model->nugget_)) return false;
    model->map_ = std::move(map);
    return true;
  };
  const auto scale_nugget = [&](double factor) {
    const double nugget = factor * model->nugget_;
    if (nugget < kLeastNugget || nugget > kMostNugget || !request.proceed() || !improves(model->map_, nugget))
      return false;
    model->nugget_ = nugget;
    return true;
  };
  const auto line_search = [](const auto& scale, double step) {
    const double factor = scale(step) ? step : 1 / step;
    while (scale(factor)) {
    }
  };
  if (!earlier || request.review) {
    line_search(scale_window, kWindowStep);
    line_search(scale_nugget, kNuggetStep);
  }
  if (!beats_linear(kMostKrigingError)) return nullptr;

  // Where many runs outlast the trial, it cannot tell how far they go.
  if (2 * best.valid_steps < leads) model->reach_ = std::ceil(kReachPerValidStep * best.valid_steps);
  for (double& error : best.errors) error *= series.standard().scale;
  model->spreads_ = {std::move(best.errors), series.standard().scale};
  return model;
}

LocalKriging::Trial LocalKriging::Try(const numerics::KrigingMap& map, double nugget,
                                      std::span<const double> inputs, std::span<const size_t> origins,
                                      size_t leads) {
  const size_t window = map.window();
  Trial trial{.errors = std::vector<double>(leads)};
  FreeRunScore score(kLeastScoredError);
  std::vector<double> path(window + leads);
  std::vector<double> truth(leads);
  const std::span<double> run = std::span(path).subspan(window);
  for (const size_t origin : origins) {
    std::ranges::copy(inputs.subspan(origin - window, window), path.begin());
    std::ranges::copy(map.values().subspan(origin, leads), truth.begin());
    size_t made = 0;
    for (bool lost = false; made < leads && !lost;) {
      const std::span<double> next = run.subspan(made, std::min(map.stride(), leads - made));
      const auto overlap = static_cast<uint32_t>(window + map.stride());
      if (!map.Step(next, nugget, {static_cast<uint32_t>(origin + made) - overlap, 2 * overlap})) break;
      for (const double value : next) lost = std::abs(value - truth[made++]) > FreeRunScore::kLost || lost;
    }
    score.Add(run.first(made), truth);
    trial.valid_steps += static_cast<double>(made) / origins.size();
    for (size_t lead = 0; lead < leads; ++lead) {
      const double error = lead < made ? std::abs(run[lead] - truth[lead]) : kLostRunError;
      if (!std::isnan(error)) trial.errors[lead] += error / origins.size();
    }
  }
  trial.loss = score.loss();
  return trial;
}

size_t LocalKriging::Forecast(const Table& table, std::span<const double> /*memory*/,
                              ForecastSpan out) const {
  const size_t window = map_.window();
  if (std::min<size_t>(table.unbroken, table.target.size()) < window) return 0;
  const size_t leads = std::min<size_t>(out.size(), reach_);
  thread_local std::vector<double> path;
  path.resize(window + leads);
  std::ranges::transform(table.target.last(window), path.begin(),
                         [&](double value) { return standard_.From(value); });
  size_t made = 0;
  while (made < leads) {
    const auto next = std::span(path).subspan(window + made, std::min(map_.stride(), leads - made));
    if (!map_.Step(next, nugget_)) break;
    for (const double value : next) out.values[made++] = standard_.To(value);
  }
  spreads_.Write(out.spreads);
  return made;
}

void LocalKriging::Transfer(Archive& archive) {
  std::vector<float> values(map_.values().begin(), map_.values().end());
  auto window = static_cast<uint32_t>(map_.window());
  archive(1, standard_)(2, values)(3, window)(4, nugget_)(5, reach_)(6, spreads_);
  archive.Require(
      window >= kLeastKrigingWindow && window <= kMostKrigingWindow && values.size() <= kMostKrigingValues &&
          nugget_ >= kLeastNugget && nugget_ <= kMostNugget &&
          std::ranges::none_of(values, [](float value) { return std::abs(value) > kMostSavedExample; }),
      "a kriging model is invalid");
  if (archive.loading()) map_ = {std::move(values), window};
}

}  // namespace takens
