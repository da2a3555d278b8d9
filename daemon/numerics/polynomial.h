#pragma once

#include <cstddef>
#include <span>

#include "numerics/api.h"

namespace takens::numerics {

// A polynomial of the latest `dimension` values, `delay` steps apart: a discrete Volterra series.
struct TAKENS_NUMERICS Polynomial {
  int dimension = 1;
  int degree = 1;
  int delay = 1;

  size_t window() const { return static_cast<size_t>(dimension - 1) * delay + 1; }
  size_t terms() const;  // The constant is not among them.

  // Writes the monomials of the window that ends just before `end`, by rising degree.
  void Expand(const double* end, double* monomials) const;

  // Runs free from a window: each value is weights . monomials + the last weight, and joins the window.
  // Stops at a value beyond `bound`, and returns the number made.
  size_t RunFree(std::span<const double> start, std::span<const double> weights, double bound,
                 std::span<double> values) const;
};

}  // namespace takens::numerics
