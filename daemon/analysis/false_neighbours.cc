#include "analysis/false_neighbours.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/noise_level.h"

namespace takens {
namespace {

constexpr size_t kMostDimensions = 10;
constexpr size_t kMostQueries = 1000;
constexpr size_t kMostCandidates = 20'000;
constexpr size_t kFewestQueries = 30;

struct NearestPair {
  double distance = 0;
  double gap = 0;  // In the next coordinate.
};

// For each dimension, the nearest neighbours of points spread over the series.
std::vector<std::vector<NearestPair>> FindNearestPairs(std::span<const double> values, size_t delay,
                                                       size_t dimensions) {
  std::vector<std::vector<NearestPair>> pairs(dimensions);
  const size_t starts = values.size() - dimensions * delay;
  const size_t stride = starts / kMostCandidates + 1;
  std::vector<double> squares((starts + stride - 1) / stride);
  for (size_t query = 0; query < starts; query += starts / kMostQueries + 1) {
    // Points on the query's own stretch of trajectory are near it in any dimension.
    for (size_t i = 0; i < squares.size(); ++i)
      squares[i] = std::max(i * stride, query) - std::min(i * stride, query) <= 4 * delay ? INFINITY : 0;
    for (size_t axis = 0; axis < dimensions; ++axis) {
      const double* coordinates = &values[axis * delay];
      double least = INFINITY;
      size_t nearest = 0;
      for (size_t i = 0; i < squares.size(); ++i) {
        const double difference = coordinates[i * stride] - coordinates[query];
        squares[i] += difference * difference;
        if (!(squares[i] < least)) continue;
        least = squares[i];
        nearest = i * stride;
      }
      const double gap = std::abs(coordinates[nearest + delay] - coordinates[query + delay]);
      if (std::isfinite(least + gap)) pairs[axis].push_back({std::sqrt(least), gap});
    }
  }
  return pairs;
}

}  // namespace

FalseNeighbours CountFalseNeighbours(std::span<const double> values, int delay, double noise) {
  FalseNeighbours result{.noise = noise};
  const size_t delays = values.size() / delay;
  auto pairs = FindNearestPairs(values, delay, std::min(delays / 16, kMostDimensions));
  std::erase_if(pairs, [](const auto& found) { return found.size() < kFewestQueries; });
  for (const auto& found : pairs) {
    double gaps = 0;
    for (const NearestPair& pair : found) gaps += pair.gap;
    result.noise = std::min(result.noise, DeviationOfMeanSize(gaps / found.size()) / std::numbers::sqrt2);
  }

  // The paper's two tests, except that no pair counts as closer than the noise.
  const auto is_false = [&](NearestPair pair) {
    return pair.gap > 10 * std::max({pair.distance, result.noise, 1e-9}) ||
           std::hypot(pair.distance, pair.gap) > 2;
  };
  for (const auto& found : pairs) {
    result.shares.push_back(static_cast<double>(std::ranges::count_if(found, is_false)) / found.size());
  }
  // Mostly noise has no dimension, and a few dozen independent points cannot show one.
  const auto few = std::ranges::find_if(result.shares, [](double share) { return share < 0.015; });
  if (few != result.shares.end() && result.noise < 0.4 && delays >= 80)
    result.dimension = few - result.shares.begin() + 1;
  return result;
}

}  // namespace takens
