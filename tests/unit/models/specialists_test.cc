#include <gtest/gtest.h>

#include <numbers>

#include "models/direct/neighbours.h"
#include "models/iterated/local_kriging.h"
#include "models/iterated/polynomial_ridge.h"
#include "models/state_space/dynamics.h"
#include "models/state_space/initial_model.h"
#include "unit/models/model_fixture.h"

namespace takens {
namespace {

// Holmes's map, which no quadratic describes.
std::vector<double> CubicMap(size_t count) {
  std::vector<double> values = {0.1, 0.2};
  for (size_t t = 2; t < count; ++t)
    values.push_back(2.77 * values[t - 1] - std::pow(values[t - 1], 3) - 0.2 * values[t - 2]);
  return values;
}

TEST(PolynomialRidge, FollowsACubicMapForManySteps) {
  const std::vector<double> truth = CubicMap(1020);
  const ModelFixture fixture({truth.begin(), truth.begin() + 1000});
  const Fit model = fixture.Train(&PolynomialRidge::TrainIfNearlyExact);
  ASSERT_NE(model, nullptr);
  const std::vector<double> run = fixture.Run(*model, 20);
  ASSERT_EQ(run.size(), 20);
  EXPECT_NEAR(run.back(), truth.back(), 1e-3);
}

TEST(PolynomialRidge, DeclinesANoisySignal) {
  EXPECT_EQ(ModelFixture(WithNoise(CubicMap(1000), 0.01)).Train(&PolynomialRidge::TrainIfNearlyExact),
            nullptr);
}

TEST(PolynomialRidge, NeitherLearnsNorForecastsFromAStandIn) {
  const std::vector<double> truth = CubicMap(1001);
  ModelFixture fixture({truth.begin(), truth.end() - 1});
  fixture.values[400] += 1;
  fixture.slots[400] = Slot::kFilled;
  const Fit model = fixture.Train(&PolynomialRidge::TrainIfNearlyExact);
  ASSERT_NE(model, nullptr);
  EXPECT_NEAR(fixture.Run(*model, 1).at(0), truth.back(), 1e-8);
  fixture.slots.back() = Slot::kFilled;
  EXPECT_TRUE(fixture.Run(*model, 1).empty());
}

// The speed of a damped, driven pendulum, at 40 steps a period. Its sine is no polynomial.
std::vector<double> PendulumSeries(size_t count) {
  constexpr int kSubsteps = 50;
  constexpr double kPhaseStep = 2 * std::numbers::pi / 40 / kSubsteps;
  constexpr double kStep = 1.5 * kPhaseStep;
  double angle = 0.2;
  double speed = 0;
  return Sampled(count, [&](size_t t) {
    for (int i = 0; i < kSubsteps; ++i) {
      speed +=
          kStep * (1.5 * std::cos(kPhaseStep * (t % 40 * kSubsteps + i)) - 0.5 * speed - std::sin(angle));
      angle += kStep * speed;
    }
    return speed;
  });
}

// Until the error passes 0.4 standard deviations, averaged over origins from `first` on.
double ValidSteps(const Model& model, const std::vector<double>& truth, size_t first) {
  constexpr size_t kOrigins = 30, kSpacing = 37, kLeads = 400;
  const double tolerance = 0.4 * Deviation(truth);
  double steps = 0;
  for (size_t origin = first; origin < first + kOrigins * kSpacing; origin += kSpacing) {
    const auto run = ModelFixture({truth.begin(), truth.begin() + origin}).Run(model, kLeads);
    for (size_t lead = 0; lead < run.size() && std::abs(run[lead] - truth.at(origin + lead)) < tolerance;
         ++lead)
      ++steps;
  }
  return steps / kOrigins;
}

TEST(LocalKriging, FollowsADrivenPendulumTwiceAsFarAsPlainNeighbours) {
  const std::vector<double> truth = PendulumSeries(11600);
  const ModelFixture fixture({truth.begin(), truth.begin() + 10000});
  const Fit model = fixture.Train(&LocalKriging::Train);
  ASSERT_NE(model, nullptr);
  EXPECT_GT(ValidSteps(*model, truth, 10000),
            2 * ValidSteps(*fixture.Train(&Neighbours::Train), truth, 10000));
}

TEST(LocalKriging, LearnsNothingFromStandIns) {
  const std::vector<double> truth = CubicMap(1001);
  ModelFixture fixture({truth.begin(), truth.end() - 1});
  // They follow the closest matches of the last window.
  for (size_t t = 2; t < 990; ++t) {
    if (std::hypot(truth[t - 1] - truth[999], truth[t - 2] - truth[998]) > 0.01) continue;
    fixture.values[t] += 1;
    fixture.slots[t] = Slot::kFilled;
  }
  ASSERT_GT(std::ranges::count(fixture.slots, Slot::kFilled), 0);
  const Fit model = fixture.Train(&LocalKriging::Train);
  ASSERT_NE(model, nullptr);
  EXPECT_NEAR(fixture.Run(*model, 1).at(0), truth.back(), 0.01);
}

TEST(LocalKriging, AnswersOnlyAsFarAsItsRunsLastAndNotFromAWildValue) {
  ModelFixture fixture(CubicMap(1000));
  const Fit model = fixture.Train(&LocalKriging::Train);
  ASSERT_NE(model, nullptr);
  EXPECT_GT(fixture.Run(*model, 1000).size(), 10);
  EXPECT_LT(fixture.Run(*model, 1000).size(), 200);
  fixture.values.back() = 1e100;
  EXPECT_TRUE(fixture.Run(*model, 10).empty());
}

TEST(LocalKriging, DeclinesNoiseAndANoisyCycle) {
  EXPECT_EQ(ModelFixture(Sampled(2000, [](size_t t) { return Noise(t); })).Train(&LocalKriging::Train),
            nullptr);
  EXPECT_EQ(ModelFixture(WithNoise(Sampled(2000, [](size_t t) { return Wave(t); }), 0.1))
                .Train(&LocalKriging::Train),
            nullptr);
}

TEST(Dynamics, KeepsAFruitlessSearchOnlyIfTheSignalIsKnownToBeDeterministic) {
  const ModelFixture fixture(Sampled(600, [](size_t t) { return Noise(t); }));
  EXPECT_EQ(fixture.Train(&Dynamics::Train), nullptr);
  const Fit model = fixture.Train([](const FitRequest& given) {
    FitRequest request = given;
    request.deterministic = true;
    return Dynamics::Train(request);
  });
  EXPECT_NE(model, nullptr);
}

TEST(Reduced, DropsSeveralSpareCoordinatesAtOnce) {
  // Henon's map, whose hidden coordinate is mixed with two of noise.
  Trajectory trajectory{.order = 4};
  std::vector<double> hidden;
  double x = 0.1;
  double y = 0.1;
  for (size_t t = 0; t < 400; ++t) {
    y = std::exchange(x, 1 - 1.4 * x * x + 0.3 * y);
    hidden.push_back(y);
    trajectory.states.insert(trajectory.states.end(),
                             {x, y + Noise(t), Noise(t) + Noise(t, 1), Noise(t, 1) - y / 2});
  }
  trajectory.Whiten();
  Trajectory expected{1, Sampled(400, [&](size_t t) { return trajectory.states[4 * t]; })};
  expected.AddCoordinate(hidden);
  expected.Whiten();

  numerics::Random random(1);
  const Trajectory reduced = Reduced(trajectory, 2, 0, random);
  ASSERT_EQ(reduced.order, 2);
  double correlation = 0;
  for (size_t t = 0; t < 400; ++t)
    correlation += reduced.states[2 * t + 1] * expected.states[2 * t + 1] / 400;
  EXPECT_GT(std::abs(correlation), 0.95);
}

}  // namespace
}  // namespace takens
