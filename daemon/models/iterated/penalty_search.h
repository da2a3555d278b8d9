#pragma once

#include "models/fit_request.h"
#include "models/spread_curve.h"
#include "numerics/least_squares.h"

namespace takens {

// Chooses the penalty of an iterated ridge regression by its free runs in the held-back tail.
class PenaltySearch {
 public:
  // Runs the weights free from the i-th origin, in standard deviations, and returns the steps made.
  using Run = std::function<size_t(size_t i, std::span<const double> weights, std::span<double> values)>;

  struct Choice {
    double loss = INFINITY;  // As in FreeRunScore. Nothing was chosen unless it is finite.
    double alpha = 0;
    std::vector<double> weights;
    SpreadCurve spreads;
  };

  // There are at most `runs` origins, each with `window` unbroken values before it.
  PenaltySearch(const FitRequest& request, size_t window, size_t runs);

  // The regression may learn only from the values before this.
  size_t split() const { return split_; }
  std::span<const size_t> origins() const { return origins_; }

  // A line search from `alpha`.
  Choice Choose(const numerics::RidgeRegression& regression, double alpha, const Run& run) const;

 private:
  // Returns the loss, and writes the mean error at each lead.
  double Score(std::span<const double> weights, const Run& run, std::vector<double>& errors) const;
  SpreadCurve Spreads(std::vector<double> errors) const;

  const FitRequest& request_;
  size_t leads_;
  size_t split_;
  std::vector<size_t> origins_;
  std::vector<double> truth_;  // Standardised, from the split on.
};

}  // namespace takens
