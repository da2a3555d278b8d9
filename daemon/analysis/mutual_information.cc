#include "analysis/mutual_information.h"

#include <algorithm>
#include <cmath>

#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr int kNoBin = -1;

// Bins of equal width, with the outermost values put in those at the ends.
std::vector<int> Binned(std::span<const double> values, int bins) {
  std::vector<double> sorted(values.begin(), values.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  const double low = sorted[sorted.size() / 1000];
  const double high = sorted.rbegin()[sorted.size() / 1000];
  std::vector<double> edges;
  for (int i = 1; i < bins; ++i) edges.push_back(std::lerp(low, high, static_cast<double>(i) / bins));
  std::vector<int> binned;
  binned.reserve(values.size());
  for (const double value : values)
    binned.push_back(std::isnan(value) ? kNoBin : std::ranges::lower_bound(edges, value) - edges.begin());
  return binned;
}

double Entropy(std::span<const double> counts, double total) {
  double bits = 0;
  for (const double count : counts) bits -= count > 0 ? count / total * std::log2(count / total) : 0;
  return bits;
}

double InformationAt(std::span<const int> binned, int bins, size_t lag) {
  std::vector<double> both(bins * bins);
  std::vector<double> earlier(bins);
  std::vector<double> later(bins);
  double pairs = 0;
  for (size_t t = lag; t < binned.size(); ++t) {
    if (binned[t - lag] == kNoBin || binned[t] == kNoBin) continue;
    ++both[binned[t - lag] * bins + binned[t]];
    ++earlier[binned[t - lag]];
    ++later[binned[t]];
    ++pairs;
  }
  return Entropy(earlier, pairs) + Entropy(later, pairs) - Entropy(both, pairs);
}

}  // namespace

MutualInformation MeasureMutualInformation(std::span<const double> values) {
  const int bins = std::clamp(static_cast<int>(std::sqrt(values.size() / 20.0)), 3, 16);
  const std::vector<int> binned = Binned(values, bins);
  const size_t longest_lag = std::max<size_t>(values.size() / 20, 8);
  MutualInformation result;
  for (size_t lag = 1; lag <= longest_lag; lag += 1 + lag / 32) {
    result.lags.push_back(lag);
    result.bits.push_back(InformationAt(binned, bins, lag));
  }

  // A map, or noise, has moved on after one step. A flow has at the first minimum, which may be no
  // more than a shelf, or once a tenth is left; but never while the values are still much alike.
  const std::vector<double> correlation = numerics::Autocorrelation(values, longest_lag + 1);
  const std::vector<double>& bits = result.bits;
  size_t best = 0;
  if (correlation[1] > 0.4) {
    size_t next = 1;
    for (; next < bits.size() && result.lags[next] <= 1.2 * result.lags[best] + 1; ++next) {
      const bool alike = correlation[static_cast<size_t>(result.lags[best])] > 0.85;
      if (alike || (bits[next] < 0.97 * bits[best] && bits[best] > bits[0] / 10)) best = next;
    }
    result.settled = next < bits.size();
  }
  result.delay = static_cast<int>(result.lags[best]);
  result.lags.resize(std::ranges::upper_bound(result.lags, std::max(5 * result.delay, 12)) -
                     result.lags.begin());
  result.bits.resize(result.lags.size());
  return result;
}

}  // namespace takens
