#include "numerics/state_space.h"

#include <gtest/gtest.h>

#include "unit/signals.h"

namespace takens::numerics {
namespace {

TEST(StateSpace, DescentMatchesFiniteDifferences) {
  for (const int substeps : {0, 1, 2}) {
    for (int order = StateSpace::kLeastOrder; order <= StateSpace::kMostOrder; ++order) {
      // With no process noise a contracting model's gains vanish, and the gradient that holds them fixed
      // is exact.
      StateSpace model{.order = order, .units = 4, .substeps = substeps, .process_noise = 0};
      model.weights = Sampled(model.weight_count(), [](size_t i) { return 0.05 * Noise(i); });
      for (int i = 0; i < order; ++i) model.weights[i * model.features() + 1 + i] = -0.7;
      const std::vector<double> values = Sampled(60, [](size_t t) { return 1 + Wave(t); });
      const size_t size = model.weights.size();
      std::vector<double> curvature(size * size);
      std::vector<double> descent(size);
      FilterPass pass{.curvature = curvature, .descent = descent};
      RunFilter(model, values, pass);

      for (size_t i = 0; i < size; ++i) {
        const auto loss_at = [&](double shift) {
          StateSpace moved = model;
          moved.weights[i] += shift;
          FilterPass other;
          RunFilter(moved, values, other);
          return other.loss * other.count;
        };
        ASSERT_NEAR(descent[i], (loss_at(-1e-5) - loss_at(1e-5)) / 2e-5, 1e-5)
            << "order " << order << ", substeps " << substeps << ", weight " << i;
      }
    }
  }
}

TEST(StateSpace, TheTrueEquationsTrackLorenzThroughNoise) {
  // x, y and z - 25, in tenths, with 0.03 time units to a step.
  StateSpace model{.order = 3, .substeps = 2, .measurement_noise = 1e-4, .process_noise = 1e-10};
  model.weights = {0,        -10, 10, 0,        0, 0,  0, 0,   0, 0,  //
                   0,        3,   -1, 0,        0, 0,  0, -10, 0, 0,  //
                   -20. / 3, 0,   0,  -8.0 / 3, 0, 10, 0, 0,   0, 0};
  for (double& weight : model.weights) weight *= 0.03;
  const std::vector<double> truth = LorenzSeries(420);
  std::vector<double> belief(model.belief_size());
  for (size_t t = 0; t < 400; ++t) UpdateBelief(model, truth[t] / 10 + 0.01 * Noise(t), belief);

  std::vector<double> run(20);
  std::vector<double> deviations(20);
  ASSERT_EQ(RunFree(model, belief, 1, run, deviations), 20);
  EXPECT_LT(deviations[0], 0.015);
  for (size_t lead = 0; lead < run.size(); ++lead)
    EXPECT_NEAR(run[lead], truth[400 + lead] / 10, 2 * deviations[lead]);
}

}  // namespace
}  // namespace takens::numerics
