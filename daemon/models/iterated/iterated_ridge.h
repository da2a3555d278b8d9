#pragma once

#include "models/embedding.h"
#include "models/spread_curve.h"

namespace takens {

// The textbook linear method: ridge regression from the delay vector to the next value, iterated.
// A given alpha penalises the weights on raw values and not the intercept, as in scikit-learn.
class IteratedRidge final : public Model {
 public:
  static Fit Train(const FitRequest& request);
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& archive) override;

 private:
  void Choose(const FitRequest& request);
  void SetSolution(std::vector<double> solution);

  Embedding embedding_;
  Standard standard_;
  double alpha_ = 0;  // On standardised values.
  std::vector<double> weights_;
  double intercept_ = 0;
  SpreadCurve spreads_;
};

}  // namespace takens
