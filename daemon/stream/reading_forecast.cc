#include "stream/reading_forecast.h"

#include <algorithm>
#include <cmath>

#include "events/sample_paths.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// Quantiles of sums are not sums of quantiles, so a counter's forecast is read off its sample paths.
void SummariseCounter(const SlotSeries& series, const Forecaster& forecaster, Prediction& out) {
  thread_local SamplePaths paths;
  paths.Draw(series, forecaster);
  const size_t horizon = out.values.size();
  thread_local std::vector<double> sorted;
  sorted.assign(paths.all().begin(), paths.all().end());
  numerics::SortColumns(sorted, horizon);
  const auto put = [&](std::vector<double>& curve, double probability) {
    const auto count = static_cast<double>(paths.count());
    const double position = std::clamp(probability * (count + 1) - 1, 0.0, count - 1);
    const auto below = static_cast<size_t>(position);
    const size_t above = std::min(below + 1, paths.count() - 1);
    for (size_t lead = 0; lead < horizon; ++lead) {
      const double quantile = std::lerp(sorted[below * horizon + lead], sorted[above * horizon + lead],
                                        position - static_cast<double>(below));
      curve[lead] = std::ranges::binary_search(paths.resets(), lead)
                        ? quantile
                        : std::max(quantile, lead == 0 ? series.level() : curve[lead - 1]);
    }
  };
  put(out.values, 0.5);
  for (Band& band : out.bands) {
    put(band.lower, (1 - band.level) / 2);
    put(band.upper, (1 + band.level) / 2);
  }
}

}  // namespace

void PredictReadings(const SlotSeries& series, const Forecaster& forecaster, const StreamSettings& settings,
                     Prediction& out) {
  forecaster.Predict(out);
  if (series.counter()) SummariseCounter(series, forecaster, out);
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
