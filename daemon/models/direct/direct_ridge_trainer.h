#pragma once

#include "models/direct/direct_ridge.h"
#include "models/direct/window_examples.h"
#include "numerics/multi_ridge.h"

namespace takens {

// Fits a DirectRidge whose window and reach are set. A row holds the features and then each lead's target.
class DirectRidgeTrainer {
 public:
  DirectRidgeTrainer(DirectRidge& model, const FitRequest& request);
  // With `choose`, first picks the settings on the held-back rows. False if the data allow no fit.
  bool Run(bool choose);

 private:
  using Matrix = std::vector<std::vector<double>>;
  using Setting = DirectRidge::Setting;

  size_t Used(const Setting& setting) const;
  numerics::MultiRidge Blank() const;
  void WriteRow(size_t origin, std::span<double> row);
  Matrix Rows(std::span<const size_t> origins, size_t most);
  void FitPilot(std::span<const size_t> origins);
  void AddRows(numerics::MultiRidge& ridge, std::span<const size_t> origins);
  std::vector<double> Solve(const numerics::MultiRidge& ridge, const Setting& setting) const;
  std::vector<double> Errors(const std::vector<double>& weights, size_t used, const Matrix& rows);
  void Choose(const numerics::MultiRidge& ridge, std::span<const size_t> origins);

  DirectRidge& model_;
  const FitRequest& request_;
  size_t leads_;
  WindowExamples examples_;
  std::vector<double> row_, predicted_, pilot_;
  double power_ = 0;      // The mean square of a target.
  double typical_error_;  // The pilot's.
};

}  // namespace takens
