#include "models/iterated/penalty_search.h"

#include "models/free_run_score.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Errors are in standard deviations.
constexpr size_t kMostScoredSteps = 1200;
constexpr double kMostRunError = 2.0, kLeastAlpha = 1e-22, kMostAlpha = 100, kAlphaStep = 30.0;
constexpr size_t kGrowthStartPart = 4;   // Error growth is measured from this part of the leads on,
constexpr size_t kMostExtension = 16;    // and extended to this multiple of them,
constexpr double kSaturatedError = 0.8;  // or to a Gaussian's mean deviation (derived).

}  // namespace

PenaltySearch::PenaltySearch(const FitRequest& request, size_t window, size_t runs)
    : request_(request), leads_(FreeRunScore::Leads(request.determinism().time, request.series.size())) {
  const Series& series = request.series;
  truth_.resize(std::min(series.size() - series.held_back_from(), kMostScoredSteps + leads_));
  split_ = series.size() - truth_.size();
  origins_ = series.Origins(window, leads_, split_, runs);
  for (size_t i = 0; i < truth_.size(); ++i) truth_[i] = series.standard().From(series.Target(split_ + i));
}

PenaltySearch::Choice PenaltySearch::Choose(const numerics::RidgeRegression& regression, double alpha,
                                            const Run& run) const {
  Choice best;
  std::vector<double> best_errors;
  const auto improves = [&](double trial) {
    if (trial < kLeastAlpha || trial > kMostAlpha || !request_.proceed()) return false;
    std::vector<double> weights = regression.Solve(trial);
    std::vector<double> errors;
    const double loss = Score(weights, run, errors);
    if (!(loss < best.loss)) return false;
    best = {.loss = loss, .alpha = trial, .weights = std::move(weights)};
    best_errors = std::move(errors);
    return true;
  };
  if (origins_.empty() || !improves(alpha)) return best;
  while (improves(best.alpha / kAlphaStep)) {
  }
  if (best.alpha == alpha) {
    while (improves(best.alpha * kAlphaStep)) {
    }
  }
  best.spreads = Spreads(std::move(best_errors));
  return best;
}

double PenaltySearch::Score(std::span<const double> weights, const Run& run,
                            std::vector<double>& errors) const {
  FreeRunScore score;
  std::vector<double> values(leads_);
  errors.assign(leads_, 0);
  for (size_t i = 0; i < origins_.size(); ++i) {
    const auto future = std::span(truth_).subspan(origins_[i] - split_, leads_);
    const size_t made = run(i, weights, values);
    score.Add(std::span(values).first(made), future);
    for (size_t lead = 0; lead < leads_; ++lead) {
      const double error = lead < made ? std::abs(values[lead] - future[lead]) : 1;
      errors[lead] +=
          std::isnan(error) ? errors[lead] / (i + 1) : std::min(error, kMostRunError) / origins_.size();
    }
  }
  return score.loss();
}

// Errors go on growing at the same exponential rate beyond the leads that were tried.
SpreadCurve PenaltySearch::Spreads(std::vector<double> errors) const {
  const double growth = std::pow(errors.back() / (errors[leads_ / kGrowthStartPart] + kTiny), 1.0 / leads_);
  while (growth > 1 && errors.back() < kSaturatedError &&
         errors.size() < std::min(request_.horizon, kMostExtension * leads_)) {
    errors.push_back(growth * errors.back());
  }
  const double scale = request_.series.standard().scale;
  for (double& error : errors) error *= scale;
  return {std::move(errors), scale};
}

}  // namespace takens
