#include "numerics/window_search.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

namespace takens::numerics {
namespace {

constexpr size_t kCoarseTaps = 16;
constexpr size_t kMostCoarseWindows = 4096;

// Weights rise as the square of the position, and sum to 1.
template <class T>
void RisingWeights(size_t length, std::vector<T>& weights) {
  weights.resize(length);
  const T unit = T{6} / (length * (length + 1) * (2 * length + 1));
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
  double squares = 0;
  double mean = 0;
#pragma omp simd simdlen(8) reduction(+ : squares, mean)
  for (size_t i = 0; i < weights.size(); ++i) {
    const double difference = query[i] - window[i];
    squares += weights[i] * difference * difference;
    mean += weights[i] * difference;
  }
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
      coarse[i] = (Eigen::ArrayXd::Map(&values[first + i * width], width) - anchor).sum() * unit;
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
  const size_t wanted = width == 1 ? matches.size() : matches.size() * 3 / 2 + 2;
  const auto cut = [&] {
    std::nth_element(candidates.begin(), candidates.begin() + wanted - 1, candidates.end());
    candidates.resize(wanted);
  };
  candidates.clear();
  float bar = INFINITY;
  for (size_t i = count; i-- > 0;) {
    if (!(distance[i] < bar) || distance[i] > *(distance + i - 1) || distance[i] > distance[i + 1]) continue;
    candidates.emplace_back(distance[i], count - 1 - i);
    if (candidates.size() < 3 * wanted) continue;
    cut();
    bar = candidates.back().first;
  }
  if (candidates.size() > wanted) cut();

  exact.clear();
  for (const auto& candidate : candidates) {
    const size_t end = first + (count - 1 - candidate.second + taps) * width;
    if (end < search.length) continue;
    WindowMatch best = Compare(values, end, weights, search);
    for (size_t step = width / 2; step > 0; step /= 2) {
      for (const size_t other : {best.end - step, best.end + step}) {
        if (other < search.length || other + search.future > values.size()) continue;
        const WindowMatch match = Compare(values, other, weights, search);
        if (match.distance < best.distance) best = match;
      }
    }
    if (!std::isnan(best.distance + Eigen::ArrayXd::Map(values.data() + best.end, search.future).sum())) {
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
