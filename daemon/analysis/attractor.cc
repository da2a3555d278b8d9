#include "analysis/attractor.h"

#include <algorithm>
#include <cmath>

#include "numerics/least_squares.h"
#include "numerics/linear_prediction.h"

namespace takens {
namespace {

constexpr size_t kMostMatrixEntries = 2'000'000;
constexpr size_t kMostPathPoints = 6000;
constexpr int kFewestColumns = 5;
constexpr int kMostColumns = 32;

// Each turn about a centre crosses the levels near it, while a level between two centres is crossed only on
// the way from one to the other. So the centres are the peaks of the count of crossings by level.
int CountWings(std::span<const double> coordinate) {
  constexpr double kReach = 3;
  std::array<double, 48> crossings = {};
  for (size_t level = 0; level < crossings.size(); ++level) {
    const double height = kReach * (2.0 * level / (crossings.size() - 1) - 1);
    for (size_t t = 1; t < coordinate.size(); ++t)
      crossings[level] += coordinate[t - 1] < height && coordinate[t] >= height ? 1 : 0;
  }
  const double most = std::ranges::max(crossings);
  const double prominence = std::max(0.15 * most, 1.5 * std::sqrt(most));
  int wings = 0;
  double valley = 0;
  double peak = 0;
  for (const double count : crossings) {
    if (peak - valley > prominence && peak - count > prominence) {
      ++wings;
      valley = peak = count;
    }
    if (count < valley) valley = peak = count;
    peak = std::max(peak, count);
  }
  return wings;
}

// One left singular vector, with an entry for each delay vector.
std::vector<double> LeftVector(std::span<const double> values, Embedding embedding,
                               const numerics::PrincipalAxes& found, int axis) {
  std::vector<double> entries(values.size() - embedding.window() + 1);
  if (axis >= embedding.dimension || found.deviations[axis] < 1e-6 * found.deviations[0]) return entries;
  // A singular vector's sign is arbitrary. Fixing it keeps a live picture from flipping.
  const auto weight = [&](int column) { return found.axes[column * embedding.dimension + axis]; };
  const double unit = std::copysign(1 / found.deviations[axis], weight(embedding.dimension - 1));
  for (int column = 0; column < embedding.dimension; ++column) {
    const double scaled = unit * weight(column);
    for (size_t t = 0; t < entries.size(); ++t) entries[t] += scaled * values[t + column * embedding.delay];
  }
  return entries;
}

}  // namespace

Embedding ChooseDelayMatrix(std::span<const double> values, const LearningOptions& options) {
  const std::vector<double> correlation = numerics::Autocorrelation(values, values.size() / 20 + 2);
  const int span =
      std::ranges::find_if(correlation, [](double c) { return c < 2.0 / 3; }) - correlation.begin();
  const int spacing = options.delay.value_or(options.dimension ? 1 : span / kMostColumns + 1);
  return {options.dimension.value_or(std::clamp(span / spacing + 1, kFewestColumns, kMostColumns)), spacing};
}

Attractor Reconstruct(std::span<const double> values, Embedding embedding) {
  Attractor attractor{embedding};
  const size_t window = embedding.window();
  const size_t stride = values.size() * embedding.dimension / kMostMatrixEntries + 1;
  std::vector<size_t> ends;
  for (size_t end = 1, unbroken = 0; end <= values.size(); ++end) {
    unbroken = std::isnan(values[end - 1]) ? 0 : unbroken + 1;
    if (unbroken >= window && (unbroken - window) % stride == 0) ends.push_back(end);
  }
  if (ends.size() < 8) return attractor;
  const numerics::PrincipalAxes found = numerics::FindPrincipalAxes(
      ends.size(), embedding.dimension, embedding.dimension,
      [&](size_t i, std::span<double> row) { embedding.Write(values.data() + ends[i], row.data()); });
  if (found.deviations[0] == 0) return attractor;

  for (const double deviation : found.deviations) {
    attractor.singular_values.push_back(deviation / found.deviations[0]);
    attractor.dominant +=
        deviation > std::max(0.03 * found.deviations[0], 2 * found.deviations.back()) ? 1 : 0;
  }
  const size_t thinning = window / 24 + 1;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> entries = LeftVector(values, embedding, found, axis);
    if (axis == 0) attractor.wings = CountWings(entries);
    for (size_t t = entries.size() - std::min(entries.size(), thinning * kMostPathPoints); t < entries.size();
         t += thinning)
      attractor.path[axis].push_back(entries[t]);
  }
  attractor.continuous = attractor.dominant >= 2;
  return attractor;
}

Attractor ReconstructReadings(std::span<const double> readings, std::span<const Slot> slots) {
  const Series series(readings, slots);
  if (series.constant() || series.observed() < 32) return {};
  const std::vector<double> values = series.Standardised();
  return Reconstruct(values, ChooseDelayMatrix(values));
}

}  // namespace takens
