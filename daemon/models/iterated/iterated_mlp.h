#pragma once

#include "models/embedding.h"
#include "models/perceptron.h"
#include "models/spread_curve.h"

namespace takens {

// The textbook nonlinear method: an MLP from the delay vector to the next value, iterated.
//
// With `epochs` or `learning_rate` given, training is plain Adam at a constant rate. Otherwise the network
// learns the change from the latest value, the rate anneals and the inputs are jittered, which trains the
// network to steer a stray trajectory back to the attractor: that, more than one-step error, decides whether
// a free run lasts.
class IteratedMlp final : public Model {
 public:
  static Fit Train(const FitRequest& request);
  // For `auto`: a smaller network, and only for a signal that is clearly nonlinear.
  static Fit TrainIfNonlinear(const FitRequest& request);
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& archive) override;

  // The mean squared error of each epoch of this fit, on standardised values. It is not saved.
  const std::vector<float>& training_loss() const { return training_loss_; }

 private:
  void Learn(const FitRequest& request, std::span<const size_t> origins, bool warm);

  Embedding embedding_;
  Standard standard_;
  Perceptron network_;
  // Unless training is plain, the output is the change from the latest value, in this unit.
  float change_unit_ = 0;
  SpreadCurve spreads_;
  std::vector<float> training_loss_;
};

}  // namespace takens
