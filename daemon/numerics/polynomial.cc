#include "numerics/polynomial.h"

#include <cmath>
#include <vector>

#include "numerics/vectors.h"

namespace takens::numerics {

// C(dimension + degree, degree) - 1.
size_t Polynomial::terms() const {
  size_t count = 1;
  for (int k = 1; k <= degree; ++k) count = count * (dimension + k) / k;
  return count - 1;
}

void Polynomial::Expand(const double* end, double* monomials) const {
  for (int j = 0; j < dimension; ++j) monomials[j] = end[-1 - j * delay];
  const double* lower = monomials;
  double* out = monomials + dimension;
  for (int k = 1; k < degree; ++k) {
    // Of the monomials of degree k, the first C(j + k, k) have no variable beyond the j-th.
    const double* next = out;
    size_t count = 1;
    for (int j = 0; j < dimension; ++j) {
      const double factor = monomials[j];
#pragma omp simd
      for (size_t i = 0; i < count; ++i) out[i] = factor * lower[i];
      out += count;
      count = count * (j + 1 + k) / (j + 1);
    }
    lower = next;
  }
}

size_t Polynomial::RunFree(std::span<const double> start, std::span<const double> weights, double bound,
                           std::span<double> values) const {
  thread_local std::vector<double> run;
  thread_local std::vector<double> monomials;
  run.assign(start.begin(), start.end());
  monomials.resize(weights.size() - 1);
  for (size_t lead = 0; lead < values.size(); ++lead) {
    Expand(run.data() + run.size(), monomials.data());
    values[lead] = Dot(monomials, weights.data()) + weights.back();
    if (!(std::abs(values[lead]) <= bound)) return lead;
    run.push_back(values[lead]);
  }
  return values.size();
}

}  // namespace takens::numerics
