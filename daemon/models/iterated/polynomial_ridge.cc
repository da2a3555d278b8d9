#include "models/iterated/polynomial_ridge.h"

#include "archive/archive.h"
#include "models/iterated/penalty_search.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Values are in standard deviations.
constexpr numerics::Polynomial kScout{.dimension = 5, .degree = 3};  // A small one, to see whether any suits.
constexpr numerics::Polynomial kPolynomials[] = {kScout,
                                                 {.dimension = 10, .degree = 3},
                                                 {.dimension = 7, .degree = 4},
                                                 {.dimension = 5, .degree = 5},
                                                 {.dimension = 3, .degree = 7}};
constexpr double kMostScoutError = 0.1;       // Over a linear model's, across most of a turn,
constexpr double kMostScoutStepError = 1e-3;  // and one step ahead.
constexpr double kDelaysPerRadian = 8;
constexpr int kMostDelay = 1024;  // It bounds the window.
constexpr size_t kLeastPolynomialValues = 500;
constexpr size_t kScoutRows = 1000, kShapeRows = 2000, kMostPolynomialRows = 8192, kRowsPerTerm = 2;
constexpr size_t kPolynomialRuns = 20;
constexpr double kPolynomialBound = 8;                         // A free run ends beyond it.
constexpr int kMostSavedDimension = 32, kMostSavedDegree = 8;  // Sanity bounds.

bool Suffices(const Series& series) {
  return !series.constant() && series.observed() >= kLeastPolynomialValues;
}

// Standardises the values before the table's end. Returns false unless all were observed, since a polynomial
// magnifies a stand-in's error enormously.
bool ReadWindow(const Table& table, const Standard& standard, std::span<double> window) {
  if (table.target.size() < window.size()) return false;
  std::ranges::transform(table.target.last(window.size()), window.begin(),
                         [&](double value) { return standard.From(value); });
  return std::ranges::all_of(table.slots.last(window.size()),
                             [](Slot slot) { return slot == Slot::kObserved; });
}

}  // namespace

PolynomialRidge PolynomialRidge::Unfitted(const FitRequest& request, numerics::Polynomial polynomial) {
  PolynomialRidge model;
  model.standard_ = request.series.standard();
  model.polynomial_ = polynomial;
  model.polynomial_.delay = std::clamp<int>(request.determinism().time / kDelaysPerRadian, 1, kMostDelay);
  return model;
}

Fit PolynomialRidge::TrainIfNearlyExact(const FitRequest& request) {
  const Series& series = request.series;
  if (!Suffices(series) || !request.determinism().plausible) return nullptr;
  const Determinism& test = request.determinism();
  PolynomialRidge scout = Unfitted(request, kScout);
  const bool exact =
      std::isfinite(scout.Learn(request, kScoutRows, false)) &&
      MeanError(scout, series, test.origins, 1) <= kMostScoutStepError * series.standard().scale &&
      MeanError(scout, series, test.origins, test.leads) <= kMostScoutError * test.linear_error;
  return exact ? Train(request) : nullptr;
}

Fit PolynomialRidge::Train(const FitRequest& request) {
  if (!Suffices(request.series)) return nullptr;
  PolynomialRidge best;
  double least = INFINITY;
  for (const numerics::Polynomial& polynomial : kPolynomials) {
    PolynomialRidge candidate = Unfitted(request, polynomial);
    if (const double loss = candidate.Learn(request, kShapeRows, false); loss < least) {
      least = loss;
      best = std::move(candidate);
    }
  }
  if (!std::isfinite(least) || !std::isfinite(best.Learn(request, kMostPolynomialRows, true))) return nullptr;
  return std::make_unique<PolynomialRidge>(std::move(best));
}

double PolynomialRidge::Learn(const FitRequest& request, size_t rows, bool finish) {
  if (!request.proceed()) return INFINITY;
  const Series& series = request.series;
  std::vector<double> window(polynomial_.window());
  const PenaltySearch search(request, window.size(), kPolynomialRuns);
  numerics::RidgeRegression regression(polynomial_.terms());
  const auto learn = [&](size_t first, size_t end) {
    std::vector<size_t> origins;
    for (size_t origin = first; origin < end; ++origin) {
      if (!std::isnan(series.Target(origin)) && ReadWindow(series.Before(origin), standard_, window))
        origins.push_back(origin);
    }
    regression.Add(origins.size(), [&](size_t i, std::span<double> row) {
      ReadWindow(series.Before(origins[i]), standard_, window);
      polynomial_.Expand(window.data() + window.size(), row.data());
      row.back() = standard_.From(series.Target(origins[i]));
      return true;
    });
    return origins.size();
  };
  if (learn(search.split() - std::min(search.split(), rows), search.split()) <
      kRowsPerTerm * polynomial_.terms())
    return INFINITY;

  PenaltySearch::Choice choice = search.Choose(
      regression, alpha_, [&](size_t i, std::span<const double> weights, std::span<double> run) {
        if (!ReadWindow(series.Before(search.origins()[i]), standard_, window)) return size_t{0};
        return polynomial_.RunFree(window, weights, kPolynomialBound, run);
      });
  if (!std::isfinite(choice.loss)) return INFINITY;
  alpha_ = choice.alpha;
  weights_ = std::move(choice.weights);
  spreads_ = std::move(choice.spreads);
  if (finish) {
    learn(search.split(), series.size());
    weights_ = regression.Solve(alpha_);
  }
  return choice.loss;
}

size_t PolynomialRidge::Forecast(const Table& table, std::span<const double> /*memory*/,
                                 ForecastSpan out) const {
  thread_local std::vector<double> window;
  window.resize(polynomial_.window());
  if (!ReadWindow(table, standard_, window)) return 0;
  const size_t made = polynomial_.RunFree(window, weights_, kPolynomialBound, out.values);
  for (double& value : out.values.first(made)) value = standard_.To(value);
  spreads_.Write(out.spreads);
  return made;
}

void PolynomialRidge::Transfer(Archive& archive) {
  archive(1, standard_)(2, polynomial_.dimension)(3, polynomial_.degree)(4, polynomial_.delay)(5, alpha_)(
      6, weights_)(7, spreads_);
  const auto within = [](int value, int most) { return value >= 1 && value <= most; };
  archive.Require(within(polynomial_.dimension, kMostSavedDimension) &&
                      within(polynomial_.degree, kMostSavedDegree) && within(polynomial_.delay, kMostDelay) &&
                      weights_.size() == polynomial_.terms() + 1,
                  "the weights do not match their polynomial");
}

}  // namespace takens
