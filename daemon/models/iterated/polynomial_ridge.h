#pragma once

#include "models/fit_request.h"
#include "models/spread_curve.h"
#include "numerics/polynomial.h"

namespace takens {

// Ridge on a polynomial of the latest values, iterated. Some signals follow such a rule to many digits, and
// then one regression finds what no search may.
class PolynomialRidge final : public Model {
 public:
  static Fit Train(const FitRequest& request);
  // It has no filter, so elsewhere other models do better.
  static Fit TrainIfNearlyExact(const FitRequest& request);

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& archive) override;

 private:
  static PolynomialRidge Unfitted(const FitRequest& request, numerics::Polynomial polynomial);
  // Fits the last `rows` values before the held-back tail and chooses the penalty there. Returns the
  // free-run loss. With `finish`, the tail is then learned too.
  double Learn(const FitRequest& request, size_t rows, bool finish);

  Standard standard_;
  numerics::Polynomial polynomial_;
  double alpha_ = 1e-14;  // Tuned: where the search starts.
  std::vector<double> weights_;
  SpreadCurve spreads_;
};

}  // namespace takens
