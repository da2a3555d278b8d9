#include "numerics/least_squares.h"

#include <gtest/gtest.h>

#include "numerics/linear_prediction.h"
#include "numerics/multi_ridge.h"
#include "unit/signals.h"

namespace takens::numerics {
namespace {

TEST(RidgeRegression, RecoversAPlantedSolutionThatTheNormalEquationsWouldLose) {
  RidgeRegression regression(2);
  regression.Add(3000, [](size_t i, std::span<double> row) {
    row[0] = Noise(i);
    row[1] = row[0] + 1e-9 * Noise(i, 1);
    row[2] = 3 * row[0] - 2 * row[1] + 5;
    return true;
  });
  const std::vector<double> solution = regression.Solve(0);
  EXPECT_NEAR(solution[0], 3, 1e-5);
  EXPECT_NEAR(solution[1], -2, 1e-5);
  EXPECT_NEAR(solution[2], 5, 1e-10);
}

TEST(MultiRidge, RecoversSharedAndOwnWeightsForEachLead) {
  MultiRidge ridge(3, 1, 2);
  ridge.Add(300, [](size_t i, std::span<double> row) {
    for (size_t j = 0; j < 5; ++j) row[j] = Noise(i, j) + (j > 0 ? row[0] : 0);
    row[5] = 1 * row[0] + 3 * row[1] + 5 * row[3];
    row[6] = 2 * row[0] + 4 * row[1] + 6 * row[4];
  });
  const std::vector<double> weights = ridge.Solve(std::vector(4, 1e-12), 2);
  ASSERT_EQ(weights.size(), 6);
  for (size_t i = 0; i < weights.size(); ++i) EXPECT_NEAR(weights[i], i + 1.0, 1e-9);
}

TEST(PrincipalAxes, FindsThePlantedDirection) {
  const PrincipalAxes found = FindPrincipalAxes(2000, 3, 2, [](size_t i, std::span<double> row) {
    row[0] = 3 * Noise(i);
    row[1] = 4 * Noise(i);
    row[2] = Noise(i, 1);
  });
  EXPECT_NEAR(found.deviations[0], 5, 0.2);
  EXPECT_NEAR(found.deviations[1], 1, 0.05);
  EXPECT_NEAR(std::abs(found.axes[0]), 0.6, 0.01);
}

TEST(LinearPrediction, BurgRecoversAnAutoregressionAcrossAGap) {
  std::vector<double> values(8000);
  for (size_t t = 2; t < values.size(); ++t) values[t] = 1.5 * values[t - 1] - 0.8 * values[t - 2] + Noise(t);
  std::fill_n(&values[3000], 500, NAN);
  const std::vector<double> weights =
      PredictorWeights(ReflectionCoefficients(values, std::vector(values.size(), 1.0), 2));
  ASSERT_EQ(weights.size(), 2);
  EXPECT_NEAR(weights[0], -0.8, 0.02);
  EXPECT_NEAR(weights[1], 1.5, 0.02);
}

}  // namespace
}  // namespace takens::numerics
