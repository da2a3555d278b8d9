#include "numerics/least_squares.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace takens::numerics {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// Replaces the top of a tall matrix with R of its QR factorisation.
void Triangulate(Eigen::Ref<MatrixXd> tall) {
  const Eigen::HouseholderQR<Eigen::Ref<MatrixXd>> in_place(tall);
  tall.topRows(tall.cols()).triangularView<Eigen::StrictlyLower>().setZero();
}

}  // namespace

RidgeRegression::RidgeRegression(int features) : columns_(features + 2), triangle_(columns_ * columns_) {}

void RidgeRegression::Add(size_t count, const std::function<bool(size_t, std::span<double>)>& row) {
  const size_t block = std::min<size_t>(count, std::max(512, 4 * columns_));
  auto triangle = MatrixXd::Map(triangle_.data(), columns_, columns_);
  MatrixXd stack(columns_ + block, columns_);
  VectorXd values = VectorXd::Ones(columns_);
  for (size_t first = 0; first < count; first += block) {
    const size_t rows = std::min(block, count - first);
    stack.topRows(columns_) = triangle;
    for (size_t i = 0; i < rows; ++i) {
      if (!row(first + i, std::span(values.data() + 1, columns_ - 1))) return;
      stack.row(columns_ + i) = values;
    }
    Triangulate(stack.topRows(columns_ + rows));
    triangle = stack.topRows(columns_);
  }
}

std::vector<double> RidgeRegression::Solve(double alpha) const {
  const int features = columns_ - 2;
  // With the constant first, the rest of the triangle is that of the centred problem.
  const auto triangle = MatrixXd::Map(triangle_.data(), columns_, columns_);
  const auto centred = triangle.block(1, 1, features, features);
  MatrixXd stack = MatrixXd::Zero(2 * features + 1, features + 1);
  stack.topLeftCorner(features, features) = centred;
  stack.col(features).head(features) = triangle.col(columns_ - 1).segment(1, features);
  // A penalty at the level of rounding picks the smallest solution where there are many.
  const double root = std::max({std::sqrt(alpha), 1e-14 * centred.norm(), 1e-150});
  stack.block(features, 0, features, features).diagonal().setConstant(root);
  Triangulate(stack);

  std::vector<double> solution(features + 1);
  auto weights = VectorXd::Map(solution.data(), features);
  weights = stack.topLeftCorner(features, features)
                .triangularView<Eigen::Upper>()
                .solve(stack.col(features).head(features));
  const double explained = triangle.row(0).segment(1, features).dot(weights);
  solution[features] = (triangle(0, columns_ - 1) - explained) / triangle(0, 0);
  return solution;
}

PrincipalAxes FindPrincipalAxes(size_t count, int dimension, int rank,
                                const std::function<void(size_t, std::span<double>)>& row) {
  MatrixXd rows(dimension, count);
  for (size_t i = 0; i < count; ++i) row(i, std::span(rows.col(i).data(), dimension));
  MatrixXd covariance = MatrixXd::Zero(dimension, dimension);
  covariance.selfadjointView<Eigen::Lower>().rankUpdate(rows, 1.0 / count);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(covariance);

  PrincipalAxes result{std::vector<double>(dimension * rank), std::vector<double>(rank)};
  for (int axis = 0; axis < rank; ++axis) {
    const int column = dimension - 1 - axis;
    result.deviations[axis] = std::sqrt(std::max(solver.eigenvalues()[column], 0.0));
    for (int i = 0; i < dimension; ++i) result.axes[i * rank + axis] = solver.eigenvectors()(i, column);
  }
  return result;
}

bool SolvePositive(std::span<const double> a, std::span<double> b) {
  const Eigen::LLT<MatrixXd> factor(MatrixXd(MatrixXd::Map(a.data(), b.size(), b.size())));
  if (factor.info() != Eigen::Success) return false;
  MatrixXd solution = MatrixXd::Map(b.data(), b.size(), 1);
  factor.solveInPlace(solution);
  MatrixXd::Map(b.data(), b.size(), 1) = solution;
  return solution.allFinite();
}

}  // namespace takens::numerics
