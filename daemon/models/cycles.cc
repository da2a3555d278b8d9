#include "models/cycles.h"

#include <algorithm>
#include <tuple>

#include "numerics/linear_prediction.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Heights are correlations.
constexpr size_t kLeastCycleValues = 16;
constexpr size_t kLagsSearched = 9, kLagsSearchedOf = 20;  // Lags go up to this fraction of the series.
constexpr double kFirstSmoothing = 8;                      // The moving average's time constant, in steps,
constexpr double kSmoothingGrowth = 12;                    // and its factor from one pass to the next.
constexpr double kLongLagDiscount = 0.5;  // Of a peak's height, at a lag of the whole series.
constexpr double kSlowerPassGain = 1.3;   // A later pass must raise the highest peak by this factor.
constexpr double kLeastPeak = 0.15;
constexpr double kSignificance = 3.3;      // In standard errors.
constexpr double kFundamentalShare = 0.7;  // The cycle is the first peak with this share of the highest.
constexpr size_t kRepeatSlack = 4;         // A repeat may be off by one part in so many of a cycle.
constexpr double kLeastCycleRatio = 1.5;   // A longer cycle is at least this multiple of the first,
constexpr size_t kMostCycleRatio = 32;     // and at most this.
constexpr double kLongerHeight = 0.9;      // Its least height, over the first cycle's.
constexpr double kHeightCeiling = 1.02;    // Just above 1, so that the room above a repeat is never 0.
constexpr double kLeastExcess = 0.08;      // The share of that room that a longer cycle must fill.
constexpr double kExcessShare = 0.6;       // The first peak with this share of the greatest excess wins.
constexpr size_t kMismatchValues = 4096, kMostRepeats = 16;
constexpr double kShiftedMismatch = 0.9;  // A neighbouring lag must cut the mismatch to this share.
constexpr double kLeastPairs = 1e-9;      // Derived: far below 1, and keeps a count from being 0.
constexpr double kHalf = 0.5;             // By the definition of CorrelationTime.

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

// The top of each positive lobe that follows the first fall below zero.
std::vector<Peak> LobePeaks(std::span<const double> correlation) {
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
  if (series.constant() || series.size() < kLeastCycleValues) return {};
  const size_t lags = series.size() * kLagsSearched / kLagsSearchedOf;

  // A quick average exposes short cycles on a wandering level, and a slow one long cycles under noise.
  std::vector<Peak> peaks;
  double highest = 0;
  for (double smoothing = kFirstSmoothing; smoothing == kFirstSmoothing || smoothing < lags / 2.0;
       smoothing *= kSmoothingGrowth) {
    const std::vector<double> correlation = ChangeCorrelation(series, smoothing, lags);
    std::vector<Peak> found = LobePeaks(correlation);
    // Fewer cycles are seen at long lags, so a peak there is more often chance.
    for (Peak& peak : found) peak.height *= 1 - kLongLagDiscount * peak.lag / series.size();
    const double top = found.empty() ? 0 : std::ranges::max(found, {}, &Peak::height).height;
    if (top <= std::max({kSlowerPassGain * highest, kLeastPeak,
                         kSignificance * ChanceCorrelation(correlation, series.observed())}))
      continue;
    highest = top;
    peaks = std::move(found);
  }
  if (peaks.empty()) return {};

  const auto first =
      std::ranges::find_if(peaks, [&](Peak peak) { return peak.height >= kFundamentalShare * highest; });
  std::vector<int> cycles = {static_cast<int>(first->lag)};

  // A longer cycle stands above the repeats of the shorter one on either side of it.
  const auto height_near = [&](size_t lag) {
    const auto peak = std::ranges::lower_bound(peaks, lag - first->lag / kRepeatSlack, {}, &Peak::lag);
    double height = -1;
    for (auto near = peak; near != peaks.end() && near->lag <= lag + first->lag / kRepeatSlack; ++near) {
      height = std::max(height, near->height);
    }
    return height;
  };
  std::vector<Peak> excesses;
  for (auto peak = first + 1; peak < peaks.end() && peak->lag <= kMostCycleRatio * first->lag; ++peak) {
    if (peak->height < kLongerHeight * first->height || peak->lag < kLeastCycleRatio * first->lag) continue;
    const double before = height_near(peak->lag - first->lag);
    const double after = height_near(peak->lag + first->lag);
    if (before > 0)
      excesses.push_back({peak->lag, (peak->height - std::max(before, after)) / (kHeightCeiling - before)});
  }
  const double most = excesses.empty() ? 0 : std::ranges::max(excesses, {}, &Peak::height).height;
  if (most > kLeastExcess) {
    cycles.push_back(
        std::ranges::find_if(excesses, [&](Peak peak) { return peak.height >= kExcessShare * most; })->lag);
  }
  return cycles;
}

double ExactLength(const Series& series, int cycle) {
  const std::span<const double> values = series.values();
  const auto mismatch = [&](size_t lag) {
    double sum = 0;
    double count = kLeastPairs;
    for (size_t t = std::max(lag, values.size() - std::min<size_t>(values.size(), kMismatchValues));
         t < values.size(); ++t) {
      if (std::isnan(values[t] - values[t - lag])) continue;
      sum += std::abs(values[t] - values[t - lag]);
      ++count;
    }
    return sum / count;
  };
  double length = cycle;
  for (size_t repeats = 2; repeats <= kMostRepeats && 2 * repeats * (length + 1) < values.size();
       repeats *= 2) {
    const size_t expected = std::lround(repeats * length);
    size_t best = expected;
    double least = kShiftedMismatch * mismatch(expected);
    for (const size_t lag : {expected - 1, expected + 1}) {
      if (const double other = mismatch(lag); other < least) std::tie(least, best) = std::pair(other, lag);
    }
    length = static_cast<double>(best) / repeats;
  }
  return length;
}

std::vector<double> Correlogram(const Series& series) {
  constexpr size_t kValuesPerLag = 4;  // Box and Jenkins's rule of thumb.
  return numerics::Autocorrelation(series.Standardised(), series.size() / kValuesPerLag + 2);
}

size_t CorrelationTime(const Series& series) {
  const std::vector<double> correlation = Correlogram(series);
  return std::find_if(correlation.begin() + 1, correlation.end(), [](double c) { return c < kHalf; }) -
         correlation.begin();
}

}  // namespace takens
