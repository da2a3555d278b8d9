#include "numerics/kriging_map.h"

#include <Eigen/Core>
#include <algorithm>
#include <cassert>
#include <cmath>

#include "numerics/least_squares.h"

namespace takens::numerics {
namespace {

// All tuned, unless said otherwise.
constexpr int kNeighbours = 24;
constexpr size_t kStridesPerWindow = 8;
constexpr double kWindowDecay = 2.2;  // The oldest value of a window weighs exp(-this) of the newest.
constexpr size_t kAxisRows = 1024;    // Windows sampled for the principal axes.
constexpr double kKernelWidth = 1.5;  // Over the distance of the furthest neighbour.
// Derived: floats cannot resolve a smaller squared distance between standardised windows.
constexpr double kLeastSquaredDistance = 1e-12;
constexpr int kDimensions = PointIndex::kDimensions;
static_assert(kNeighbours <= PointIndex::kMostMatches);

using Weights = Eigen::Matrix<double, kNeighbours, 1>;
using Covariance = Eigen::Matrix<double, kNeighbours, kNeighbours>;
using Offsets = Eigen::Matrix<double, kNeighbours, kDimensions>;

// Solves C w = 1 by Gauss-Jordan elimination, which needs no pivoting as C is positive definite. Whole
// columns of a fixed size vectorise so well that it beats a Cholesky factorisation.
Weights SolveForOnes(Covariance& covariance) {
  Weights weights = Weights::Ones();
  for (int pivot = 0; pivot < kNeighbours; ++pivot) {
    const double inverse = 1 / covariance(pivot, pivot);
    Weights factors = inverse * covariance.col(pivot);
    factors[pivot] = 1 - inverse;
    for (int j = pivot + 1; j < kNeighbours; ++j) covariance.col(j) -= double{covariance(pivot, j)} * factors;
    weights -= double{weights[pivot]} * factors;
  }
  return weights;
}

// The weights that sum to 1 and have the least expected error, given each neighbour's offset from the query
// in kernel widths. The variogram is a multiquadric, and a linear trend is added.
Weights KrigingWeights(const Offsets& offsets, double nugget) {
  const Weights squares = offsets.rowwise().squaredNorm();
  const Weights to_query = (1 + squares.array()).sqrt();
  // That of the neighbours' differences from the value sought.
  Covariance covariance;
  for (int j = 0; j < kNeighbours; ++j) {
    Weights products = Weights::Zero();
    for (int axis = 0; axis < kDimensions; ++axis) products += offsets(j, axis) * offsets.col(axis);
    covariance.col(j) = products.array() + to_query.array() + (to_query[j] - 1) -
                        (squares.array() + (1 + squares[j]) - 2 * products.array()).sqrt();
    // Further neighbours are trusted less, which also fades each one in as the query moves.
    covariance(j, j) += nugget * (squares[j] + kLeastSquaredDistance);
  }
  const Weights weights = SolveForOnes(covariance);
  return weights / weights.sum();
}

}  // namespace

KrigingMap::KrigingMap(std::vector<float> values, size_t window)
    : values_(std::move(values)), window_(window), axes_(window) {
  std::vector<uint32_t> origins;
  for (size_t end = 1, unbroken = 0; end <= values_.size(); ++end) {
    unbroken = std::isnan(values_[end - 1]) ? 0 : unbroken + 1;
    if (unbroken >= window_ + stride()) origins.push_back(end - stride());
  }
  if (origins.empty()) return;
  FindAxes(origins);
  std::vector<PointIndex::Entry> entries;
  entries.reserve(origins.size());
  for (const uint32_t origin : origins) entries.push_back({Project(&values_[origin]), origin});
  index_ = PointIndex(std::move(entries));
}

size_t KrigingMap::stride() const {
  return std::max<size_t>((window_ + kStridesPerWindow / 2) / kStridesPerWindow, 1);
}

// The principal axes of the weighted windows keep their shape and leave out most of their noise.
void KrigingMap::FindAxes(std::span<const uint32_t> origins) {
  std::vector<double> weights(window_);
  for (size_t i = 0; i < window_; ++i) weights[i] = std::exp(-kWindowDecay * (window_ - 1 - i) / window_);
  const size_t rows = std::min(origins.size(), kAxisRows);
  const size_t rank = std::min<size_t>(window_, kDimensions);
  const PrincipalAxes principal =
      FindPrincipalAxes(rows, window_, rank, [&](size_t row, std::span<double> out) {
        const float* oldest = &values_[origins[row * origins.size() / rows] - window_];
        for (size_t i = 0; i < window_; ++i) out[i] = weights[i] * oldest[i];
      });
  for (size_t i = 0; i < window_; ++i) {
    for (size_t axis = 0; axis < rank; ++axis) axes_[i][axis] = weights[i] * principal.axes[i * rank + axis];
  }
}

template <class T>
PointIndex::Point KrigingMap::Project(const T* end) const {
  using Vector = Eigen::Matrix<float, kDimensions, 1>;
  const T* oldest = end - window_;
  Vector sum = Vector::Zero();
  for (size_t i = 0; i < window_; ++i) sum += static_cast<float>(oldest[i]) * Vector::Map(axes_[i].data());
  PointIndex::Point point;
  Vector::Map(point.data()) = sum;
  return point;
}

bool KrigingMap::Step(std::span<double> next, double nugget, PointIndex::Labels excluded) const {
  assert(next.size() <= stride());
  const PointIndex::Point query = Project(next.data());
  std::array<PointIndex::Match, kNeighbours> matches;
  if (!index_.FindNearest(query, excluded, matches)) return false;

  const double unit = 1 / (kKernelWidth * std::sqrt(matches.back().squared_distance + kLeastSquaredDistance));
  Offsets offsets;
  std::array<const float*, kNeighbours> futures;
  for (int j = 0; j < kNeighbours; ++j) {
    const PointIndex::Entry entry = index_.at(matches[j].place);
    for (int axis = 0; axis < kDimensions; ++axis)
      offsets(j, axis) = unit * (entry.point[axis] - query[axis]);
    futures[j] = &values_[entry.label];
    __builtin_prefetch(futures[j]);  // It arrives while the weights are solved for.
  }
  const Weights weights = KrigingWeights(offsets, nugget);
  if (!weights.allFinite()) return false;
  std::ranges::fill(next, 0);
  for (int j = 0; j < kNeighbours; ++j) {
    for (size_t lead = 0; lead < next.size(); ++lead) next[lead] += weights[j] * futures[j][lead];
  }
  return true;
}

}  // namespace takens::numerics
