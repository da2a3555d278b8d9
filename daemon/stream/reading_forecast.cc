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

void Bound(std::optional<double> least, std::optional<double> most, Prediction& out) {
  if (!least && !most) return;
  const auto bound = [low = least.value_or(-HUGE_VAL),
                      high = most.value_or(HUGE_VAL)](std::vector<double>& curve) {
    for (double& value : curve) value = std::min(std::max(value, low), high);
  };
  bound(out.values);
  for (Band& band : out.bands) {
    bound(band.lower);
    bound(band.upper);
  }
}

// A learned bound gives way to an alarm that foresees a value beyond it.
std::optional<double> Unrefuted(std::optional<double> bound, AlarmSide side, std::span<const Alarm> alarms) {
  const auto refutes = [&](const Alarm& alarm) {
    return alarm.side == side && alarm.state == AlarmState::kFiring &&
           (side == AlarmSide::kAbove ? alarm.limit >= *bound : alarm.limit <= *bound);
  };
  return bound && std::ranges::none_of(alarms, refutes) ? bound : std::nullopt;
}

// A band stays around its forecast, so its edges may lie outside the sensor's range. It spans one turn at
// most.
void Wrap(const SlotSeries& series, Prediction& out) {
  const double half = *series.wrap() / 2;
  for (size_t lead = 0; lead < out.values.size(); ++lead) {
    const double value = out.values[lead];
    const double wrapped = out.values[lead] = series.Wrapped(value);
    for (Band& band : out.bands) {
      band.lower[lead] = wrapped - std::min(value - band.lower[lead], half);
      band.upper[lead] = wrapped + std::min(band.upper[lead] - value, half);
    }
  }
}

}  // namespace

void PredictReadings(const SlotSeries& series, const Forecaster& forecaster, const StreamSettings& settings,
                     std::span<const Alarm> alarms, Prediction& out) {
  forecaster.Predict(out);
  if (series.counter()) SummariseCounter(series, forecaster, out);
  if (series.wrap()) Wrap(series, out);
  Bound(Unrefuted(series.floor(), AlarmSide::kBelow, alarms),
        Unrefuted(series.ceiling(), AlarmSide::kAbove, alarms), out);
  Bound(settings.min, settings.max, out);
}

}  // namespace takens
