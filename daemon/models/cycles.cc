#include "models/cycles.h"

#include <algorithm>
#include <tuple>

#include "numerics/linear_prediction.h"

namespace takens {
namespace {

struct Peak {
  size_t lag = 0;
  double height = 0;
};

// The correlation of what is left after subtracting a moving average, whose time constant is `smoothing`.
std::vector<double> ChangeCorrelation(const Series& series, double smoothing, size_t lags) {
  std::vector<double> changes = series.Standardised();
  double level = NAN;
  double sum = 0;
  for (double& value : changes) {
    level = std::isnan(level) ? value : level + (value - level) / smoothing;
    value -= level;
    if (!std::isnan(value)) sum += value;
  }
  for (double& value : changes) value -= sum / series.observed();
  return numerics::Autocorrelation(changes, lags);
}

// Bartlett's standard error of a correlation, were the series to have no memory beyond its first lobe.
double ChanceCorrelation(std::span<const double> correlation, size_t count) {
  double sum = 1;
  for (size_t lag = 1; lag < correlation.size() && correlation[lag] > 0; ++lag)
    sum += 2 * correlation[lag] * correlation[lag];
  return std::sqrt(sum / count);
}

// The top of each positive hump that follows the first fall below zero.
std::vector<Peak> Humps(std::span<const double> correlation) {
  std::vector<Peak> peaks;
  Peak top;
  bool fallen = false;
  for (size_t lag = 1; lag < correlation.size(); ++lag) {
    if (correlation[lag] > 0) {
      if (fallen && correlation[lag] > top.height) top = {lag, correlation[lag]};
      continue;
    }
    fallen = true;
    if (top.lag > 0) peaks.push_back(top);
    top = {};
  }
  if (top.lag > 0 && top.lag + 1 < correlation.size()) peaks.push_back(top);
  return peaks;
}

}  // namespace

std::vector<int> FindCycles(const Series& series) {
  if (series.constant() || series.size() < 16) return {};
  const size_t lags = series.size() * 9 / 20;

  // A quick average exposes short cycles on a wandering level, and a slow one long cycles under noise.
  std::vector<Peak> peaks;
  double highest = 0;
  for (double smoothing = 8; smoothing == 8 || smoothing < lags / 2.0; smoothing *= 12) {
    const std::vector<double> correlation = ChangeCorrelation(series, smoothing, lags);
    std::vector<Peak> found = Humps(correlation);
    // Fewer cycles are seen at long lags, so a peak there is more often luck.
    for (Peak& peak : found) peak.height *= 1 - 0.5 * peak.lag / series.size();
    const double top = found.empty() ? 0 : std::ranges::max(found, {}, &Peak::height).height;
    if (top <= std::max({1.3 * highest, 0.15, 3.3 * ChanceCorrelation(correlation, series.observed())}))
      continue;
    highest = top;
    peaks = std::move(found);
  }
  if (peaks.empty()) return {};

  const auto first = std::ranges::find_if(peaks, [&](Peak peak) { return peak.height >= 0.7 * highest; });
  std::vector<int> cycles = {static_cast<int>(first->lag)};

  // A longer cycle stands above the repeats of the shorter one on either side of it.
  const auto height_near = [&](size_t lag) {
    const auto peak = std::ranges::lower_bound(peaks, lag - first->lag / 4, {}, &Peak::lag);
    double height = -1;
    for (auto near = peak; near != peaks.end() && near->lag <= lag + first->lag / 4; ++near) {
      height = std::max(height, near->height);
    }
    return height;
  };
  std::vector<Peak> excesses;
  for (auto peak = first + 1; peak < peaks.end() && peak->lag <= 32 * first->lag; ++peak) {
    if (peak->height < 0.9 * first->height || 2 * peak->lag < 3 * first->lag) continue;
    const double before = height_near(peak->lag - first->lag);
    const double after = height_near(peak->lag + first->lag);
    if (before > 0)
      excesses.push_back({peak->lag, (peak->height - std::max(before, after)) / (1.02 - before)});
  }
  const double most = excesses.empty() ? 0 : std::ranges::max(excesses, {}, &Peak::height).height;
  if (most > 0.08) {
    cycles.push_back(
        std::ranges::find_if(excesses, [&](Peak peak) { return peak.height >= 0.6 * most; })->lag);
  }
  return cycles;
}

double ExactLength(const Series& series, int cycle) {
  const std::span<const double> values = series.values();
  const auto mismatch = [&](size_t lag) {
    double sum = 0;
    double count = 1e-9;
    for (size_t t = std::max(lag, values.size() - std::min<size_t>(values.size(), 4096)); t < values.size();
         ++t) {
      if (std::isnan(values[t] - values[t - lag])) continue;
      sum += std::abs(values[t] - values[t - lag]);
      ++count;
    }
    return sum / count;
  };
  double length = cycle;
  for (size_t repeats = 2; repeats <= 16 && 2 * repeats * (length + 1) < values.size(); repeats *= 2) {
    const size_t expected = std::lround(repeats * length);
    size_t best = expected;
    double least = 0.9 * mismatch(expected);
    for (const size_t lag : {expected - 1, expected + 1}) {
      if (const double other = mismatch(lag); other < least) std::tie(least, best) = std::pair(other, lag);
    }
    length = static_cast<double>(best) / repeats;
  }
  return length;
}

size_t CorrelationTime(const Series& series) {
  const std::vector<double> correlation =
      numerics::Autocorrelation(series.Standardised(), series.size() / 4 + 2);
  return std::find_if(correlation.begin() + 1, correlation.end(), [](double c) { return c < 0.5; }) -
         correlation.begin();
}

}  // namespace takens
