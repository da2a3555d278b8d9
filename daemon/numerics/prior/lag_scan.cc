#include "numerics/prior/lag_scan.h"

#include <algorithm>

namespace takens::numerics::prior {
namespace {

// All tuned.
constexpr int kMostTerms = 64;  // That one window adds to the one before. More are sampled at a stride.
constexpr float kOffsetWeight = 0.15F;
constexpr float kUnseenTerms = 3;  // A window that is cut short is charged up to so many unrelated pairs.

using Lags = Floats<kBlock>;

// Sums over the differences at a block of lags.
struct Sums {
  Lags count = Lags::Zero();
  Lags values = Lags::Zero();
  Lags squares = Lags::Zero();
};

Sums SumDifferences(const Context& context, int lag, int first, int end, int stride) {
  const float* values = context.data();
  Sums sums;
  int i = first;
  float whole = 0;
  for (; i < std::min(end, context.size() - lag - kBlock); i += stride, ++whole) {
    const Lags difference = values[i] - Lags::Map(values + lag + i);
    sums.values += difference;
    sums.squares += difference.square();
  }
  sums.count += whole;
  for (; i < std::min(end, context.size() - lag); i += stride) {
    const Lags present = (static_cast<float>(context.size() - lag - i) - kRamp).max(0).min(1);
    const Lags difference = values[i] * present - Lags::Map(values + lag + i);
    sums.count += present;
    sums.values += difference;
    sums.squares += difference.square();
  }
  return sums;
}

}  // namespace

void LagScan::Run(const Context& context) {
  const int size = context.size();
  Floats<kWindows.size()> unrelated;
  for (int w = 0; w <= kLongest; ++w)
    unrelated[w] = 2 * Variance(context.Latest(kWindows[w])) + kLeastVariance;

  for (int lag = 0; lag < size; lag += kBlock) {
    Sums sums;
    for (int w = 0, first = 0; w <= kLongest; ++w) {
      const int end = std::min(kWindows[w], size);
      // An odd stride stays out of step with the usual cycles.
      const int stride = (end - first + kMostTerms - 1) / kMostTerms | 1;
      const Sums part = SumDifferences(context, lag, first, end, stride);
      const auto weight = static_cast<float>(stride);
      sums.count += weight * part.count;
      sums.values += weight * part.values;
      sums.squares += weight * part.squares;
      first = end;

      const Lags share = sums.count.max(1).inverse();
      const Lags mean = sums.values * share;
      const Lags spread = (sums.squares * share - mean.square()).max(0);
      const Lags unseen = (1 - sums.count * (1.0F / static_cast<float>(end))).max(0);
      offset.col(w).segment<kBlock>(lag) = mean;
      variance.col(w).segment<kBlock>(lag) = spread;
      distance.col(w).segment<kBlock>(lag) =
          spread + kOffsetWeight * mean.square() + kUnseenTerms * unrelated[w] * unseen * share;
    }
  }

  float sum = kLeastVariance * kLeastVariance;
  for (int lag = 0; lag < size; ++lag) aperiodicity[lag] = sum += distance(lag, kLongest);
#pragma omp simd
  for (int lag = 0; lag < size; ++lag)
    aperiodicity[lag] = distance(lag, kLongest) * static_cast<float>(lag) / aperiodicity[lag];
}

}  // namespace takens::numerics::prior
