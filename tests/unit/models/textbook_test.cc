#include <gmock/gmock.h>

#include <Eigen/Cholesky>
#include <utility>

#include "models/iterated/iterated_mlp.h"
#include "models/iterated/iterated_ridge.h"
#include "unit/models/model_fixture.h"

namespace takens {
namespace {

constexpr int kDelays = 20;

ModelFixture TextbookFixture() {
  ModelFixture fixture(LorenzSeries(9500, 1.0 / 120));
  fixture.options = {.dimension = kDelays, .delay = 1};
  return fixture;
}

// The run keeps the signal's spread, and spends a while on each wing.
bool StaysOnTheAttractor(const std::vector<double>& run, const std::vector<double>& signal) {
  return std::abs(Deviation(run) / Deviation(signal) - 1) < 0.3 &&
         std::ranges::count_if(
             run, [](double x) { return x > 5; }) > 50 &&
         std::ranges::count_if(run, [](double x) { return x < -5; }) > 50;
}

int LastingRuns(ModelFixture fixture, int seeds) {
  int lasting = 0;
  for (fixture.options.seed = 0; std::cmp_less(fixture.options.seed, seeds); ++fixture.options.seed) {
    lasting +=
        StaysOnTheAttractor(fixture.Run(*fixture.Train(IteratedMlp::Train), 1500), fixture.values) ? 1 : 0;
  }
  return lasting;
}

TEST(Embedding, RowsHoldValuesADelayApart) {
  const ModelFixture fixture({1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Embedding embedding{.dimension = 4, .delay = 2};
  std::vector<std::array<double, 4>> rows;
  for (size_t end = embedding.window(); end <= fixture.values.size(); ++end) {
    embedding.Write(fixture.values.data() + end, rows.emplace_back().data());
  }
  EXPECT_EQ(rows, (std::vector<std::array<double, 4>>{{1, 3, 5, 7}, {2, 4, 6, 8}, {3, 5, 7, 9}}));
}

TEST(Textbook, RidgeEqualsTheClosedFormAndDiesAway) {
  ModelFixture fixture = TextbookFixture();
  fixture.options.alpha = 1e-5;
  const std::vector<double> run = fixture.Run(*fixture.Train(IteratedRidge::Train), 900);

  // (X'X + alpha I) w = X'y on centred raw values, in extended precision.
  using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
  Matrix table = Matrix::NullaryExpr(
      fixture.values.size() - kDelays, kDelays + 1,
      [&](Eigen::Index row, Eigen::Index column) { return fixture.values[row + column]; });
  const Matrix means = table.colwise().mean();
  table.rowwise() -= means.row(0);
  const Matrix gram = table.transpose().lazyProduct(table);
  const Matrix weights = (gram.topLeftCorner(kDelays, kDelays) + 1e-5L * Matrix::Identity(kDelays, kDelays))
                             .ldlt()
                             .solve(gram.topRightCorner(kDelays, 1));
  std::vector<double> expected = fixture.values;
  ASSERT_EQ(run.size(), 900);
  for (const double value : run) {
    long double next = means(kDelays);
    for (int k = 0; k < kDelays; ++k)
      next += weights(k) * (expected[expected.size() - kDelays + k] - means(k));
    expected.push_back(next);
    ASSERT_NEAR(value, expected.back(), 1e-5);
  }
  EXPECT_LT(Deviation(std::span(run).last(300)), 0.01 * Deviation(fixture.values));
}

TEST(Textbook, TheMlpRunsFreeForAboutHalfOfAllSeeds) {
  ModelFixture fixture = TextbookFixture();
  fixture.options.hidden = {128, 128};
  fixture.options.epochs = 100;
  fixture.options.batch_size = 32;
  fixture.options.learning_rate = 1e-4;
  EXPECT_GE(LastingRuns(fixture, 10), 3);
}

TEST(Textbook, WithItsOwnTrainingTheMlpRunsFreeForNineSeedsInTen) {
  EXPECT_GE(LastingRuns(TextbookFixture(), 10), 9);
}

TEST(Textbook, ARefitOfTheMlpStartsFromTheEarlierFit) {
  ModelFixture fixture(LorenzSeries(1000));
  fixture.options = {.dimension = 8, .delay = 1, .epochs = 10};
  const Fit first = fixture.Train(IteratedMlp::Train);
  const Fit second = fixture.Train(IteratedMlp::Train, first.get());
  const auto opening_loss = [](const Fit& fit) {
    return static_cast<IteratedMlp&>(*fit).training_loss().at(0);
  };
  EXPECT_LT(opening_loss(second), 0.1 * opening_loss(first));
}

TEST(Textbook, AutoTriesTheMlpOnANonlinearSignalAndNotOnNoise) {
  double x = 0.3;
  const ModelFixture map(Sampled(1100, [&](size_t /*step*/) { return x = 3.9 * x * (1 - x); }));
  const Fit model = map.Train(IteratedMlp::TrainIfNonlinear);
  ASSERT_NE(model, nullptr);
  EXPECT_NEAR(map.Run(*model, 1).at(0), 3.9 * x * (1 - x), 0.1);
  const ModelFixture noise(Sampled(1100, [](size_t step) { return Noise(step); }));
  EXPECT_EQ(noise.Train(IteratedMlp::TrainIfNonlinear), nullptr);
}

}  // namespace
}  // namespace takens
