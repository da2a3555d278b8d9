#include "numerics/window_search.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "numerics/matrix_product.h"

namespace takens::numerics {
namespace {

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
  using Lanes = Eigen::Array<float, 32, 1>;
  for (size_t i = 0; i < count; i += Lanes::SizeAtCompileTime) {
    Lanes squares = Lanes::Zero();
    Lanes mean = Lanes::Zero();
    for (size_t tap = 0; tap < weights.size(); ++tap) {
      const Lanes difference = Lanes::Map(coarse + i + tap) - query[tap];
      const Lanes weighted = weights[tap] * difference;
      squares += weighted * difference;
      mean += weighted;
    }
    Lanes::Map(distances + i) = shifted ? Lanes(squares - mean.square()) : squares;
  }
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
    std::vector<std::pair<float, uint32_t>> candidates;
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
  coarse.resize(blocks + 32);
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
  distances.resize(count + 33);
  float* distance = distances.data() + 1;
  CoarseDistances(coarse.data(), &coarse[blocks - taps], coarse_weights, search.shifted, count, distance);
  const auto ageing = static_cast<float>(search.staleness * width);
  const auto oldest = static_cast<int>(blocks - taps);
#pragma omp simd
  for (int i = 0; i < static_cast<int>(count); ++i)
    distance[i] *= 1 + ageing * static_cast<float>(oldest - i);
  distance[-1] = distance[count] = INFINITY;

  // Newest first, and a tie goes to the newer. The bar falls each time the list is cut back.
  const size_t wanted = width == 1 ? matches.size() : matches.size() * 5 / 4 + 2;
  const auto cut = [&] {
    std::nth_element(candidates.begin(), candidates.begin() + wanted - 1, candidates.end());
    candidates.resize(wanted);
  };
  candidates.clear();
  float bar = INFINITY;
  for (size_t i = count; i-- > 0;) {
    // Most stretches hold nothing under the bar, and are passed over whole.
    while (i >= 8 && i % 8 == 7 &&
           !(Eigen::Array<float, 8, 1>::Map(distance + i - 7).minCoeff<Eigen::PropagateNumbers>() < bar))
      i -= 8;
    if (!(distance[i] < bar) || distance[i] > *(distance + i - 1) || distance[i] > distance[i + 1]) continue;
    candidates.emplace_back(distance[i], count - 1 - i);
    if (candidates.size() < 3 * wanted) continue;
    cut();
    bar = candidates.back().first;
  }
  if (candidates.size() > wanted) cut();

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
