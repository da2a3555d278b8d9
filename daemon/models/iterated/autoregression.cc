#include "models/iterated/autoregression.h"

#include "archive/archive.h"
#include "models/iterated/linear_run.h"
#include "numerics/linear_prediction.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kMostBurgValues = 32768;
constexpr size_t kRunPerOrder = 3;  // The typical run over the highest order tried.
constexpr size_t kLeastBurgOrder = 8, kMostBurgOrder = 2048;
constexpr size_t kLowOrder = 64;             // Also the order when nothing is held back to choose by.
constexpr size_t kOrderOrigins = 96;         // Held back, to score each order.
constexpr double kHigherOrderError = 0.995;  // A higher order must cut the error to this share.

std::vector<double> Reflections(const Series& whole, const Standard& standard, size_t order) {
  const Series series = whole.Tail(std::min<size_t>(whole.size(), kMostBurgValues));
  std::vector<double> values(series.size());
  std::vector<double> weights(series.size());
  for (size_t i = 0; i < series.size(); ++i) {
    values[i] = standard.From(series.values()[i]);
    weights[i] = series.StepObserved(i) ? 1 : 0;
  }
  return numerics::ReflectionCoefficients(values, weights, order);
}

}  // namespace

Fit Autoregression::Train(const FitRequest& request) {
  const Series& series = request.series;
  auto model = std::make_unique<Autoregression>();
  model->mean_ = series.standard().mean;
  if (const auto* earlier = request.Earlier<Autoregression>(); earlier && !request.review) {
    model->order_ = earlier->order_;
  } else {
    const size_t most = std::clamp<size_t>(series.typical_run() / kRunPerOrder, 1, kMostBurgOrder);
    const std::vector<double> reflections =
        Reflections(series.Head(series.held_back_from()), series.standard(), most);
    const std::vector<size_t> held_back = request.HeldBack(1, kOrderOrigins);
    model->order_ = std::min<size_t>(most, kLowOrder);
    double least = INFINITY;
    for (size_t order = kLeastBurgOrder; order < 2 * reflections.size() && !held_back.empty(); order *= 2) {
      model->SetReflections(std::span(reflections).first(std::min(order, reflections.size())));
      const double error = MeanError(*model, series, held_back, request.reach());
      if (error > kHigherOrderError * least) continue;
      least = error;
      model->order_ = order;
    }
  }
  const size_t order = std::min(model->order_, series.typical_run() / 2);
  model->SetReflections(Reflections(series, series.standard(), order));
  model->spreads_ = SpreadCurve(*model, series, 1, request.reach());
  return model;
}

Autoregression Autoregression::LowOrder(const Series& series) {
  Autoregression model;
  model.mean_ = series.standard().mean;
  model.SetReflections(Reflections(series, series.standard(),
                                   std::min<size_t>(series.typical_run() / kRunPerOrder, kLowOrder)));
  return model;
}

void Autoregression::SetReflections(std::span<const double> reflections) {
  static constexpr double kNoMemory = 0;
  if (reflections.empty()) reflections = {&kNoMemory, 1};
  predictors_.clear();
  for (size_t order = reflections.size(); order > 0; order /= 2) {
    while (order > 1 && reflections[order - 1] == 0) --order;
    predictors_.push_back(numerics::PredictorWeights(reflections.first(order)));
  }
}

const std::vector<double>* Autoregression::LongestWithin(size_t unbroken) const {
  for (const std::vector<double>& weights : predictors_) {
    if (weights.size() <= unbroken) return &weights;
  }
  return nullptr;
}

size_t Autoregression::Forecast(const Table& table, std::span<const double> /*memory*/,
                                ForecastSpan out) const {
  const std::vector<double>* weights = LongestWithin(table.unbroken);
  if (weights == nullptr) return 0;
  LinearRun{.weights = *weights, .mean = mean_}.Write(table, out.values);
  spreads_.Write(out.spreads);
  return out.size();
}

double Autoregression::Next(const Table& table) const {
  const std::vector<double>* weights = LongestWithin(table.unbroken);
  if (weights == nullptr) return NAN;
  return mean_ + numerics::Dot(*weights, table.target.last(weights->size()).data(), mean_);
}

void Autoregression::Transfer(Archive& archive) {
  archive(1, mean_)(2, order_)(3, predictors_)(4, spreads_);
  archive.Require(std::ranges::none_of(predictors_, &std::vector<double>::empty), "a predictor is empty");
}

}  // namespace takens
