#include "numerics/linear_prediction.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unsupported/Eigen/FFT>

#include "numerics/matrix_product.h"

namespace takens::numerics {
namespace {

// sums[lag] = the sum over t of series[t] series[t - lag], given enough trailing zeros.
std::vector<double> LaggedProducts(const std::vector<double>& series) {
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> spectrum;
  fft.fwd(spectrum, series);
  for (auto& bin : spectrum) bin = std::norm(bin);
  std::vector<double> sums;
  fft.inv(sums, spectrum);
  return sums;
}

}  // namespace

std::vector<double> Autocorrelation(std::span<const double> values, size_t lags) {
  std::vector<double> series(std::bit_ceil(values.size() + lags + 4));
  std::vector<double> present(series.size());
  for (size_t t = 0; t < values.size(); ++t) {
    present[t] = std::isnan(values[t]) ? 0 : 1;
    series[t] = std::isnan(values[t]) ? 0 : values[t];
  }
  const std::vector<double> sums = LaggedProducts(series);
  const std::vector<double> pairs = LaggedProducts(present);
  std::vector<double> correlation(lags);
  for (size_t lag = 0; lag < lags && sums[0] > 0; ++lag) {
    if (pairs[lag] > pairs[0] / 16) correlation[lag] = sums[lag] / pairs[lag] * pairs[0] / sums[0];
  }
  return correlation;
}

std::vector<double> ReflectionCoefficients(std::span<const double> values, std::span<const double> weights,
                                           size_t order) {
  // At stage m, forward[t] pairs with backward[t - m]; the backward errors never move.
  const size_t size = values.size();
  std::vector<double> forward(size);
  std::vector<double> weight(weights.begin(), weights.end());
  std::vector<size_t> starts = {0};
  for (size_t t = 0; t < size; ++t) {
    if (std::isnan(values[t])) {
      weight[t] = 0;
      if (t + 1 < size && !std::isnan(values[t + 1])) starts.push_back(t + 1);
    } else {
      forward[t] = values[t];
    }
  }
  std::vector<double> backward = forward;

  std::vector<double> reflections;
  double first_energy = 0;
  double local_evidence = 1;
  for (size_t m = 1; m <= order && m + 1 < size; ++m) {
    for (const size_t start : starts) {
      if (start + m - 1 < size) weight[start + m - 1] = 0;
    }
    double* f = &forward[m];
    double* b = backward.data();
    const double* w = &weight[m];
    double product = 0;
    double energy = 0;
    double variance = 0;
#pragma omp simd simdlen(8) reduction(+ : product, energy, variance)
    for (size_t i = 0; i < size - m; ++i) {
      const double term = w[i] * f[i] * b[i];
      product += term;
      variance += term * term;
      energy += w[i] * (f[i] * f[i] + b[i] * b[i]);
    }
    if (m == 1) first_energy = energy;
    if (!(energy > 1e-22 * first_energy)) break;

    // The squared t-statistic is about 1 for noise. A coefficient is kept if it stands out alone, or if
    // those just before it stood out together.
    const double raw = 2 * product / energy;
    const double evidence = product * product / (variance * (1 - raw * raw) + 1e-300);
    local_evidence += (std::min(evidence, 25.0) - local_evidence) / std::min(1.0 + m / 2.0, 32.0);
    double applied = raw * std::max({0.0, 1 - 1.2 / local_evidence, evidence > 0 ? 1 - 6 / evidence : 0});
    if (evidence > 25) applied = raw * (1 - 1 / evidence);
    reflections.push_back(applied);
    if (applied == 0) continue;
#pragma omp simd
    for (size_t i = 0; i < size - m; ++i) {
      const double old_forward = f[i];
      f[i] -= applied * b[i];
      b[i] -= applied * old_forward;
    }
  }
  return reflections;
}

std::vector<double> PredictorWeights(std::span<const double> reflections) {
  std::vector<double> newest_first;
  std::vector<double> mirrored;
  for (const double reflection : reflections) {
    mirrored.assign(newest_first.rbegin(), newest_first.rend());
#pragma omp simd
    for (size_t i = 0; i < mirrored.size(); ++i) newest_first[i] -= reflection * mirrored[i];
    newest_first.push_back(reflection);
  }
  return {newest_first.rbegin(), newest_first.rend()};
}

void SumTaps(std::span<const double> weights, size_t delay, const double* series, size_t first,
             std::span<double> out) {
  constexpr size_t kPacks = kTapBlock * sizeof(double) / kernel::kVectorBytes;
  const double* oldest = series + first - ((weights.size() - 1) * delay + 1);
  for (size_t done = 0; done < out.size(); done += kTapBlock) {
    kernel::MultiplyTile<double, 1, kPacks, kernel::kVectorBytes>({weights.data(), 0, 1}, oldest + done,
                                                                  &out[done], weights.size(), delay);
  }
}

void IterateTaps(std::span<const double> weights, size_t delay, std::span<const double> drive, double* series,
                 size_t known) {
  // What the values before a block contribute to it is one vectorised product. That leaves a short
  // recurrence within the block, which unrolls into registers.
  double by_lag[kTapBlock] = {};
  for (size_t lag = 1, k = weights.size(); lag < kTapBlock && k > 0; lag += delay) by_lag[lag] = weights[--k];
  std::fill_n(series + known, drive.size(), 0);
  for (size_t done = 0; done < drive.size(); done += kTapBlock) {
    double sums[kTapBlock];
    SumTaps(weights, delay, series, known + done, sums);
    double block[kTapBlock];
#pragma GCC unroll 16
    for (size_t i = 0; i < kTapBlock; ++i) {
      double value = sums[i] + drive[done + i];
#pragma GCC unroll 16
      for (size_t j = 0; j < i; ++j) value += by_lag[i - j] * block[j];
      block[i] = value;
    }
    std::copy_n(block, kTapBlock, series + known + done);
  }
}

}  // namespace takens::numerics
