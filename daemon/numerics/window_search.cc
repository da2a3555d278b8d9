#include "numerics/window_search.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "numerics/matrix_product.h"

namespace takens::numerics {
namespace {

constexpr size_t kLanes = 64;
constexpr size_t kCoarseTaps = 16;
constexpr size_t kMostCoarseWindows = 4096;

double SumOfSquares(double count) { return count * (count + 1) * (2 * count + 1) / 6; }

// Weights rise as the square of the position, and sum to 1.
template <class T>
void RisingWeights(size_t length, std::vector<T>& weights) {
  weights.resize(length);
  const T unit = 1 / SumOfSquares(length);
  for (size_t i = 0; i < length; ++i) weights[i] = unit * (i + 1) * (i + 1);
}

// distances[i] compares the taps from coarse[i] with the last taps, for `count` rounded up to whole lanes.
void CoarseDistances(const float* coarse, const float* query, std::span<const float> weights, bool shifted,
                     size_t count, float* distances) {
  using Pack [[gnu::vector_size(kernel::kVectorBytes)]] = float;
  constexpr size_t kPacks = 4;
  constexpr size_t kWidth = sizeof(Pack) / sizeof(float);
  for (size_t i = 0; i < count; i += kPacks * kWidth) {
    Pack squares[kPacks] = {};
    Pack means[kPacks] = {};
    for (size_t tap = 0; tap < weights.size(); ++tap) {
#pragma GCC unroll 4
      for (size_t p = 0; p < kPacks; ++p) {
        Pack difference;
        std::memcpy(&difference, coarse + i + p * kWidth + tap, sizeof difference);
        difference -= query[tap];
        const Pack weighted = weights[tap] * difference;
        squares[p] += weighted * difference;
        means[p] += weighted;
      }
    }
#pragma GCC unroll 4
    for (size_t p = 0; p < kPacks; ++p) {
      const Pack distance = shifted ? squares[p] - means[p] * means[p] : squares[p];
      std::memcpy(distances + i + p * kWidth, &distance, sizeof distance);
    }
  }
}

// A local minimum of the distances, and how many come after it.
using Dip = std::pair<float, uint32_t>;

// The lowest `wanted` local minima. A tie goes to the later. Infinities lie before and after the distances.
void FindDips(const float* distances, size_t count, size_t wanted, std::vector<Dip>& dips) {
  thread_local std::vector<float> minima;
  minima.resize(count + kLanes);
  float* minimum = minima.data();
  // The lowest in each lane are different dips, so the `wanted`-th of them is a bar that few others pass.
  float lowest[kLanes];
  std::fill_n(lowest, kLanes, INFINITY);
  for (size_t row = 0; row < count; row += kLanes) {
    const float* here = distances + row;
#pragma omp simd
    for (size_t i = 0; i < kLanes; ++i) {
      const float before = *(here + i - 1);
      const float after = here[i + 1];
      const float kept = here[i] > before ? INFINITY : here[i];
      const float dip = here[i] > after ? INFINITY : kept;
      minimum[row + i] = dip;
      lowest[i] = dip < lowest[i] ? dip : lowest[i];
    }
  }
  uint32_t ranks[kLanes] = {};
  for (const float other : lowest) {
#pragma omp simd
    for (size_t i = 0; i < kLanes; ++i) ranks[i] += other <= lowest[i] ? 1 : 0;
  }
  float bar = std::numeric_limits<float>::max();
  for (size_t i = 0; i < kLanes; ++i) bar = std::min(bar, ranks[i] >= wanted ? lowest[i] : bar);

  dips.clear();
  for (size_t lane = 0; lane < kLanes; ++lane) {
    for (size_t i = lane; lowest[lane] <= bar && i < count; i += kLanes) {
      if (minimum[i] <= bar) dips.emplace_back(minimum[i], count - 1 - i);
    }
  }
  if (dips.size() <= wanted) return;
  std::ranges::nth_element(dips, dips.begin() + wanted);
  dips.resize(wanted);
}

WindowMatch Compare(std::span<const double> values, size_t end, std::span<const double> weights,
                    const WindowSearch& search) {
  const double* query = &values[values.size() - weights.size()];
  const double* window = &values[end - weights.size()];
  // The oldest values weigh so little that they are left out, down to a whole number of lanes.
  using Lanes = Eigen::Array<double, 8, 1>;
  const size_t length = weights.size();
  Lanes lane_squares = Lanes::Zero();
  Lanes lane_means = Lanes::Zero();
  size_t left = length;
  for (; left >= 8 && left > length / 4; left -= 8) {
    const Lanes difference = Lanes::Map(query + left - 8) - Lanes::Map(window + left - 8);
    const Lanes weighted = Lanes::Map(&weights[left - 8]) * difference;
    lane_squares += weighted * difference;
    lane_means += weighted;
  }
  double squares = lane_squares.sum();
  double mean = lane_means.sum();
  for (size_t i = 0; i < length && length < 8; ++i) {
    squares += weights[i] * (query[i] - window[i]) * (query[i] - window[i]);
    mean += weights[i] * (query[i] - window[i]);
  }
  const double total = 1 - SumOfSquares(length < 8 ? 0 : left) / SumOfSquares(length);
  squares /= total;
  mean /= total;
  if (!search.shifted) mean = 0;
  return {end,
          (squares - mean * mean) * (1 + search.staleness * (values.size() - end)) /
              (search.scale * search.scale),
          mean};
}

}  // namespace

size_t FindNearestWindows(std::span<const double> values, const WindowSearch& search,
                          std::span<WindowMatch> matches) {
  thread_local struct {
    std::vector<float> coarse, distances, coarse_weights;
    std::vector<double> weights;
    std::vector<Dip> candidates;
    std::vector<WindowMatch> exact;
  } scratch;
  auto& [coarse, distances, coarse_weights, weights, candidates, exact] = scratch;

  const size_t width = (search.length + kCoarseTaps - 1) / kCoarseTaps;
  const size_t taps = search.length / width;
  const size_t skipped = (search.future + width - 1) / width;
  const size_t blocks = std::min(values.size() / width, kMostCoarseWindows + taps + skipped);
  if (blocks < taps + skipped + 3) return 0;
  if (weights.size() != search.length) RisingWeights(search.length, weights);
  RisingWeights(taps, coarse_weights);

  const size_t first = values.size() - blocks * width;
  const double anchor = values.back();
  const double unit = 1 / (search.scale * width);
  coarse.resize(blocks + kLanes);
  const auto summarise = [&](auto block_width) {
    const double* block = &values[first];
    float* out = coarse.data();
#pragma omp simd
    for (size_t i = 0; i < blocks; ++i) {
      double sum = 0;
      for (size_t j = 0; j < block_width; ++j) sum += block[i * block_width + j] - anchor;
      out[i] = static_cast<float>(sum * unit);
    }
  };
  // Constant widths let the compiler vectorise across blocks.
  if (width == 1) {
    summarise(std::integral_constant<size_t, 1>());
  } else if (width == 2) {
    summarise(std::integral_constant<size_t, 2>());
  } else if (width == 4) {
    summarise(std::integral_constant<size_t, 4>());
  } else {
    for (size_t i = 0; i < blocks; ++i) {
      coarse[i] = kernel::SumFrom(anchor, &values[first + i * width], width) * unit;
    }
  }

  const size_t count = blocks - taps - skipped + 1;
  distances.resize(count + 2 * kLanes);
  float* distance = distances.data() + 1;
  CoarseDistances(coarse.data(), &coarse[blocks - taps], coarse_weights, search.shifted, count, distance);
  const auto ageing = static_cast<float>(search.staleness * width);
  const auto oldest = static_cast<int>(blocks - taps);
#pragma omp simd
  for (int i = 0; i < static_cast<int>(count); ++i)
    distance[i] *= 1 + ageing * static_cast<float>(oldest - i);
  distance[-1] = INFINITY;
  std::fill_n(distance + count, kLanes + 1, INFINITY);
  FindDips(distance, count, width == 1 ? matches.size() : matches.size() * 5 / 4 + 2, candidates);

  exact.clear();
  for (const auto& candidate : candidates) {
    // A parabola through the coarse distances says roughly where between the blocks the best match lies.
    const size_t i = count - 1 - candidate.second;
    const float* around = distance + i;
    const double vertex = (around[-1] - around[1]) / (2 * (around[-1] + around[1] - 2 * around[0]));
    const size_t end =
        first + (i + taps) * width + (std::abs(vertex) < 0.5 ? std::lround(vertex * width) : 0);
    if (end < search.length || end + search.future > values.size()) continue;
    WindowMatch best = Compare(values, end, weights, search);
    for (size_t step = std::min<size_t>(width / 2, (width + 4) / 6); step > 0; step /= 2) {
      for (const size_t other : {best.end - step, best.end + step}) {
        if (other < search.length || other + search.future > values.size()) continue;
        const WindowMatch match = Compare(values, other, weights, search);
        if (match.distance < best.distance) best = match;
      }
    }
    if (!std::isnan(best.distance + kernel::SumFrom(0, values.data() + best.end, search.future))) {
      exact.push_back(best);
    }
  }
  std::ranges::sort(exact, [](const WindowMatch& a, const WindowMatch& b) {
    return a.distance < b.distance || (a.distance == b.distance && a.end > b.end);
  });
  const size_t found = std::min(exact.size(), matches.size());
  std::copy_n(exact.begin(), found, matches.begin());
  return found;
}

}  // namespace takens::numerics
