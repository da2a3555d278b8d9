#pragma once

#include <functional>
#include <span>
#include <vector>

#include "numerics/api.h"

namespace takens::numerics {

// Ridge regression: minimises |X w + b - y|^2 + alpha |w|^2 over w and the intercept b.
// Rows are folded by Householder QR into one triangle, so memory does not grow with their number, and the
// condition number is not squared as it is in the normal equations.
class TAKENS_NUMERICS RidgeRegression {
 public:
  explicit RidgeRegression(int features);

  // Fold in `count` more rows. `row(i, out)` writes the features and then the target, and returns false
  // to abandon the rest.
  void Add(size_t count, const std::function<bool(size_t, std::span<double>)>& row);

  // w followed by b. Alpha may be 0.
  std::vector<double> Solve(double alpha) const;

 private:
  int columns_;                   // The constant, the features, the target.
  std::vector<double> triangle_;  // Column-major, columns_ square.
};

// The leading eigenvectors of the covariance of `count` rows, as a row-major dimension x rank matrix, and
// the standard deviation along each. `row(i, out)` writes a centred row.
struct PrincipalAxes {
  std::vector<double> axes;
  std::vector<double> deviations;
};
TAKENS_NUMERICS PrincipalAxes FindPrincipalAxes(size_t count, int dimension, int rank,
                                                const std::function<void(size_t, std::span<double>)>& row);

// Solves A x = b in place for a symmetric A, given by its row-major upper triangle. Returns false unless A
// is positive definite.
TAKENS_NUMERICS bool SolvePositive(std::span<const double> a, std::span<double> b);

}  // namespace takens::numerics
