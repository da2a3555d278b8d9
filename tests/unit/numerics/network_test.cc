#include "numerics/network.h"

#include <gtest/gtest.h>

#include "unit/signals.h"

namespace takens::numerics {
namespace {

// Widths that leave a remainder in every tile of the matrix product.
TEST(Network, GradientMatchesFiniteDifferences) {
  const std::vector<int> widths = {5, 19, 11, 3};
  const Schedule schedule{.targets = 3, .batch_size = 29};
  const BatchSource source = [](std::span<float> inputs, std::span<float> targets) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = Noise(i);
    for (size_t i = 0; i < targets.size(); ++i) targets[i] = i == 7 ? NAN : Noise(i, 1);
    return 27;
  };
  std::vector<float> parameters = InitialParameters(widths, 1);
  std::vector<float> gradient(parameters.size());
  std::vector<float> unused(parameters.size());
  LossGradient(widths, parameters, schedule, source, gradient);

  double mismatch = 0;
  double size = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    constexpr float kStep = 1e-3F;
    std::vector<float> moved = parameters;
    moved[i] = parameters[i] + kStep;
    const double above = LossGradient(widths, moved, schedule, source, unused);
    moved[i] = parameters[i] - kStep;
    const double slope = (above - LossGradient(widths, moved, schedule, source, unused)) / (2 * kStep);
    mismatch += std::abs(slope - gradient[i]);
    size += std::abs(slope);
  }
  // Single precision and the kinks of ReLU both blur a finite difference.
  EXPECT_LT(mismatch, 0.02 * size);
}

TEST(Network, AbsoluteLossLearnsTheMedianAndTheSpread) {
  const std::vector<int> widths = {1, 16, 2};
  std::vector<float> parameters = InitialParameters(widths, 1);
  int64_t draw = 0;
  // The mean of the noise is 0.65 above its median, and its mean absolute deviation is 1.13.
  TrainNetwork(widths, parameters,
               {.loss = Loss::kAbsoluteWithSpread, .steps = 4000, .learning_rate = 0.01, .anneal = true},
               [&](std::span<float> inputs, std::span<float> targets) {
                 for (size_t i = 0; i < inputs.size(); ++i, ++draw) {
                   inputs[i] = draw % 2;
                   targets[i] = 3 * inputs[i] + std::exp(Noise(draw)) - 1;
                 }
                 return 32;
               });
  std::array<float, 2> output;
  RunNetwork(widths, parameters, std::array{1.0F}, output);
  EXPECT_NEAR(output[0], 3, 0.06);
  EXPECT_NEAR(std::exp(output[1]), 1.13, 0.1);
}

}  // namespace
}  // namespace takens::numerics
