#include "stream/futures.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/vectors.h"
#include "stream/odds_correction.h"

namespace takens {
namespace {

constexpr size_t kFewestPaths = 8;
constexpr size_t kSpreadPaths = 39;

// Quantiles of sums are not sums of quantiles, so a counter's forecast is read off its futures.
void SummariseCounter(const SlotSeries& series, Prediction& out) {
  const Futures& futures = Futures::Of(series);
  const size_t horizon = out.values.size();
  thread_local std::vector<double> sorted;
  sorted.assign(futures.all().begin(), futures.all().end());
  numerics::SortColumns(sorted, horizon);
  const auto put = [&](std::vector<double>& curve, double probability) {
    const auto count = static_cast<double>(futures.count());
    const double position = std::clamp(probability * (count + 1) - 1, 0.0, count - 1);
    const auto below = static_cast<size_t>(position);
    const size_t above = std::min(below + 1, futures.count() - 1);
    for (size_t lead = 0; lead < horizon; ++lead) {
      const double quantile = std::lerp(sorted[below * horizon + lead], sorted[above * horizon + lead],
                                        position - static_cast<double>(below));
      curve[lead] = std::max(quantile, lead == 0 ? series.level() : curve[lead - 1]);
    }
  };
  put(out.values, 0.5);
  for (Band& band : out.bands) {
    put(band.lower, (1 - band.level) / 2);
    put(band.upper, (1 + band.level) / 2);
  }
}

}  // namespace

const Futures& Futures::Of(const SlotSeries& series) {
  thread_local Futures futures;
  futures.horizon_ = series.horizon();
  series.forecaster().Predict(futures.centre_);
  const size_t rows = series.forecaster().ErrorPaths(futures.values_);
  futures.values_.resize(rows * futures.horizon_);
  if (rows < kFewestPaths) futures.SpreadOverBand();

  const size_t horizon = futures.horizon_;
  const double* centre = futures.centre_.values.data();
  for (size_t first = 0; first < futures.values_.size(); first += horizon) {
    double* path = &futures.values_[first];
#pragma omp simd
    for (size_t lead = 0; lead < horizon; ++lead) path[lead] += centre[lead];
    if (series.counter()) std::inclusive_scan(path, path + horizon, path, std::plus(), series.level());
  }
  return futures;
}

// Until there are past errors, each path keeps to one quantile of a logistic law fitted to the widest band.
void Futures::SpreadOverBand() {
  values_.assign(kSpreadPaths * horizon_, 0);
  if (centre_.bands.empty()) return;
  const Band& band = centre_.bands.back();
  for (size_t row = 0; row < kSpreadPaths; ++row) {
    const double reach = LogOdds((static_cast<double>(row) + 1) / (kSpreadPaths + 1)) /
                         std::max(LogOdds((1 + band.level) / 2), 1e-3);
    const std::vector<double>& edge = reach < 0 ? band.lower : band.upper;
    for (size_t lead = 0; lead < horizon_; ++lead) {
      values_[row * horizon_ + lead] = std::abs(reach) * (edge[lead] - centre_.values[lead]);
    }
  }
}

void PredictReadings(const SlotSeries& series, const StreamSettings& settings, Prediction& out) {
  series.forecaster().Predict(out);
  if (series.counter()) SummariseCounter(series, out);
  if (!settings.min && !settings.max) return;
  const auto bound = [&](std::vector<double>& curve) {
    for (double& value : curve)
      value = std::clamp(value, settings.min.value_or(-HUGE_VAL), settings.max.value_or(HUGE_VAL));
  };
  bound(out.values);
  for (Band& band : out.bands) {
    bound(band.lower);
    bound(band.upper);
  }
}

}  // namespace takens
