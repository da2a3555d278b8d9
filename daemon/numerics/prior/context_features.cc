#include "numerics/prior/context_features.h"

#include <algorithm>
#include <cassert>

#include "numerics/linear_prediction.h"

namespace takens::numerics::prior {
namespace {

// All tuned.
struct Fitting {
  int most_values;
  int most_order;
};
constexpr std::array<Fitting, 2> kFittings = {
    {{512, kMostOrder}, {160, 16}}};  // Of the values, and of their changes.
constexpr int kValuesPerOrder = 3;
constexpr size_t kShownReflections = 4;
constexpr std::array kBlockWidths = {1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 32, 64, 128};
constexpr int kMedianValues = 47;
constexpr float kEdgeShare = 0.01F;  // Of the range. A value so near an extreme is at it.

// `series` is newest first. Returns the variance that is left, and the reflection coefficients.
std::pair<double, std::vector<double>> FitBurg(const Eigen::Ref<const Eigen::ArrayXf>& series,
                                               Fitting fitting) {
  const int count = std::min(fitting.most_values, static_cast<int>(series.size()));
  const Eigen::ArrayXd values = series.head(count).reverse().cast<double>();
  std::vector<double> reflections =
      ReflectionCoefficients({values.data(), values.data() + count}, std::vector<double>(count, 1),
                             std::clamp(count / kValuesPerOrder, 1, fitting.most_order));
  while (!reflections.empty() && reflections.back() == 0) reflections.pop_back();
  double variance = values.square().mean();
  for (const double reflection : reflections) variance *= 1 - reflection * reflection;
  return {std::max(variance, 0.0), std::move(reflections)};
}

// Multiplies the predictor's polynomial by 1 - B, so that a predictor of changes predicts values.
void Integrate(std::vector<double>& weights) {
  weights.push_back(-1);
  for (size_t i = weights.size(); i-- > 0;) weights[i] = (i > 0 ? weights[i - 1] : 0) - weights[i];
}

// The error grows by the squares of the impulse response.
void WriteErrors(double variance, size_t leads, Background::Predictor& predictor) {
  const size_t order = predictor.weights.size();
  std::vector<double> impulse(leads);
  std::vector<double> response(order + leads);
  impulse[0] = std::sqrt(variance);
  IterateTaps(predictor.weights, 1, impulse, response.data(), order);
  predictor.errors.resize(leads);
  double sum = 0;
  for (size_t lead = 0; lead < leads; ++lead)
    predictor.errors[lead] =
        static_cast<float>(std::sqrt(sum += response[order + lead] * response[order + lead]));
}

// Of values at this stride. Counting ranks is vectorised, and a selection is not.
float MedianOf(const Context& context, int stride) {
  Floats<kMedianValues + 1> values = Floats<kMedianValues + 1>::Constant(INFINITY);
  int count = 0;
  for (int age = 0; age < context.size() && count < kMedianValues; age += stride)
    values[count++] = context[age];
  float median = -INFINITY;
  for (int i = 0; i < count; ++i) {
    int smaller = 0;
#pragma omp simd reduction(+ : smaller)
    for (int j = 0; j <= kMedianValues; ++j) smaller += values[j] < values[i] ? 1 : 0;
    median = std::max(median, smaller <= count / 2 ? values[i] : -INFINITY);
  }
  return median;
}

}  // namespace

Floats<kContextFeatures> DescribeContext(const Context& context, const LagScan& scan,
                                         const Candidates& candidates, size_t leads, Background& background) {
  const int size = context.size();
  const auto values = context.values();
  const Eigen::ArrayXf changes = values.head(size - 1) - values.tail(size - 1);
  background.mean = context.mean();
  background.scale = context.scale();
  background.size = size;
  background.period = candidates.period();
  background.lowest = values.minCoeff();
  background.highest = values.maxCoeff();
  background.medians = {MedianOf(context, 1),
                        MedianOf(context, (size + kMedianValues - 1) / kMedianValues | 1)};

  Floats<kContextFeatures> features;
  int added = 0;
  const auto add = [&](auto feature) { features[added++] = static_cast<float>(feature); };

  // Its length and its cycle.
  add(0.7 * std::log(size) - 4);
  add(0.7 * std::log(candidates.period()) - 2.5);
  add(0.7 * std::log(static_cast<float>(size) / candidates.period()) - 1);
  add(candidates.aperiodicity());
  add(2.0 * candidates.count() / kCandidates - 1);
  add(std::lround(candidates.period()) % kCustomaryDays[0] == 0 ? 2 : 0);

  // What linear predictors make of it.
  for (const int of_changes : {0, 1}) {
    const auto [variance, reflections] =
        of_changes != 0 ? FitBurg(changes, kFittings[1]) : FitBurg(values, kFittings[0]);
    for (size_t i = 0; i < kShownReflections; ++i) add(i < reflections.size() ? reflections[i] : 0);
    add(LogSize(static_cast<float>(variance)));
    add(2.0 * static_cast<double>(reflections.size()) / kFittings[0].most_order);
    Background::Predictor& predictor = background.predictors[of_changes];
    predictor.weights = PredictorWeights(reflections);
    if (of_changes != 0) Integrate(predictor.weights);
    if (predictor.weights.empty()) predictor.weights = {0};
    WriteErrors(variance, (leads + kBlock - 1) / kBlock * kBlock, predictor);
  }

  // Its course.
  for (int age = 0; const int width : kBlockWidths) {
    add(age < size ? Squash(values.segment(age, std::min(width, size - age)).mean()) : 0);
    age += width;
  }
  add(Squash(values.head(size / 2).mean() - values.tail(size / 2).mean()));
  for (const float median : background.medians) add(2 * Squash(median));

  // How much it moves, lately and over each lag.
  const auto latest_changes = [&](int count) { return changes.head(std::min(count, size - 1)); };
  for (const int count : {8, 32, 128, size}) add(2 * LogSize(latest_changes(count).abs().mean()));
  for (const int count : {16, 64, 256}) add(LogSize(Variance(context.Latest(count))));
  for (int lag = 2; lag <= 512; lag *= 2)
    add(lag < size - 2 ? LogSize(scan.variance(lag, LagScan::kLongest)) : 0);
  for (int lag = 2; lag <= 32; lag *= 4) add(lag < size - 2 ? LogSize(scan.variance(lag, 1)) : 0);

  // How its values and its changes are distributed.
  const float edge = kEdgeShare * (background.highest - background.lowest);
  float at_floor = 0, at_ceiling = 0, rests = 0, rises = 0;
#pragma omp simd reduction(+ : at_floor, at_ceiling, rests, rises)
  for (int age = 0; age < size - 1; ++age) {
    at_floor += context[age] <= background.lowest + edge ? 1 : 0;
    at_ceiling += context[age] >= background.highest - edge ? 1 : 0;
    rests += changes[age] == 0 ? 1 : 0;
    rises += changes[age] > 0 ? 1 : 0;
  }
  const auto count = static_cast<float>(size - 1);
  const float step = std::sqrt(changes.square().mean()) + kLeastVariance * kLeastVariance;
  add(Squash(values.cube().mean()));
  add(std::log(values.square().square().mean() + kLeastVariance) - 1);
  add(Squash(background.lowest) + 1);
  add(Squash(background.highest) - 1);
  add(2 * std::sqrt(at_floor / count));
  add(2 * std::sqrt(at_ceiling / count));
  add(2 * rests / count);
  add(3 * ((2 * rises + rests) / count - 1));
  add(3 * changes.abs().mean() / step - 2);
  add(Squash(changes.cube().mean() / (step * step * step)));
  add(Squash(latest_changes(64).sum() / (8 * step)));
  assert(added == kContextFeatures);
  return features;
}

}  // namespace takens::numerics::prior
