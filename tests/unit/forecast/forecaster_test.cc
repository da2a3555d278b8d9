#include <gmock/gmock.h>

#include "archive/archive.h"
#include "forecast/blend.h"
#include "unit/forecast/trial.h"

namespace takens {
namespace {

std::vector<double> Beats(size_t count) {
  return Sampled(count, [](size_t t) { return Wave(t) + 0.5 * Wave(t, 11.1) + 0.1 * Noise(t); });
}

class EachMethod : public testing::TestWithParam<Method> {
 protected:
  Forecaster Make(History history = History(1024)) const {
    return {{.horizon = 8, .learning = {.method = GetParam(), .hidden = {32}}}, std::move(history)};
  }
};

TEST_P(EachMethod, StepOneOfARampIsItsNextValue) {
  Forecaster forecaster = Make();
  Feed(forecaster, Sampled(300, [](size_t t) { return t; }));
  EXPECT_NEAR(PredictionOf(forecaster).values[0], 300, GetParam() == Method::kMlp ? 0.49 : 1e-3);
}

TEST_P(EachMethod, ARestoredCopyContinuesExactlyWhetherOrNotItIsAsked) {
  const std::vector<double> values = Beats(1500);
  Forecaster original = Make();
  Feed(original, std::span(values).first(700));
  Forecaster copy = Make(original.history());
  Archive::Load(Archive::Save(original), copy);
  Feed(original, std::span(values).subspan(700));
  for (const double value : std::span(values).subspan(700)) {
    Feed(copy, {&value, 1});
    PredictionOf(copy);
  }
  EXPECT_EQ(PredictionOf(copy), PredictionOf(original));
  EXPECT_EQ(Archive::Save(copy), Archive::Save(original));
}

TEST_P(EachMethod, HistoryInBulkEarnsItsWeightsAndBandsOnAHeldBackTail) {
  const std::vector<double> values = Beats(1008);
  Forecaster forecaster = Make();
  for (const double value : std::span(values).first(1000)) forecaster.Append(value, Slot::kObserved);
  forecaster.TrainNow();
  const Prediction prediction = PredictionOf(forecaster);
  EXPECT_GT(prediction.skilful_steps, 3);
  EXPECT_NEAR(prediction.values[2], values[1002], 0.4);
  EXPECT_NEAR(prediction.bands[0].upper[0] - prediction.bands[0].lower[0], 0.35, 0.15);
}

INSTANTIATE_TEST_SUITE_P(Forecaster, EachMethod,
                         testing::Values(Method::kAuto, Method::kRidge, Method::kMlp));

TEST(Forecaster, AJobSeesNothingThatArrivesAfterItWasTaken) {
  const auto forecast_after = [](double later) {
    Forecaster forecaster({}, History(1024));
    for (const double value : Beats(300)) forecaster.Append(value, Slot::kObserved);
    const std::unique_ptr<TrainingJob> job = forecaster.TakeJob(JobCost::kCheap);
    const History before = forecaster.history();
    for (int i = 0; i < 50; ++i) forecaster.Append(later, Slot::kObserved);
    job->Run([] { return true; });
    forecaster.ReplaceHistory(before);
    forecaster.Adopt(*job);
    return PredictionOf(forecaster).values;
  };
  EXPECT_EQ(forecast_after(1), forecast_after(-1));
}

TEST(Forecaster, GivenRefitsFallOnEachMultiple) {
  Forecaster forecaster({.learning = {.method = Method::kRidge, .retrain_every = 100}}, History(1024));
  std::vector<uint64_t> due;
  for (const double value : Beats(350)) {
    forecaster.Append(value, Slot::kObserved);
    if (forecaster.JobDue(JobCost::kCheap)) due.push_back(forecaster.history().end());
    forecaster.TrainNow();
  }
  EXPECT_THAT(due, testing::ElementsAre(100, 200, 300));
}

TEST(Forecaster, AJobThatWasOutWhenSavedFallsDueAgain) {
  Forecaster forecaster({}, History(1024));
  for (const double value : Beats(100)) forecaster.Append(value, Slot::kObserved);
  const std::unique_ptr<TrainingJob> job = forecaster.TakeJob(JobCost::kCheap);
  EXPECT_FALSE(forecaster.JobDue(JobCost::kCheap));
  Forecaster restored({}, forecaster.history());
  Archive::Load(Archive::Save(forecaster), restored);
  EXPECT_TRUE(restored.JobDue(JobCost::kCheap));
}

TEST(Forecaster, AnUnstableFreeRunIsNotPublished) {
  Forecaster forecaster({.horizon = 500, .learning = {.method = Method::kRidge}}, History(4096));
  const std::vector<double> growing = Sampled(200, [](size_t t) { return std::pow(1.05, t) * Wave(t, 9); });
  Feed(forecaster, growing);
  for (const double value : PredictionOf(forecaster).values)
    EXPECT_LT(std::abs(value), 30 * std::pow(1.05, 200));
}

TEST(Blend, DropsAFailingModelWithinAFewForecasts) {
  Blend blend(Catalogue(Method::kRidge), 1);
  Panel panel{.leads = 1, .vouched = {1, 1, 1, 1}};
  const auto learn = [&](int64_t origin, double favourite_error) {
    const double outcome = 0;
    panel.values = {Noise(origin, 0), Noise(origin, 1), Noise(origin, 2), favourite_error};
    blend.Combine(panel, std::vector(4, 1.0), std::nullopt);
    blend.Learn(panel, {0, 1, &outcome});
    blend.Reweigh(0b1111);
  };
  for (int64_t origin = 0; origin < 500; ++origin) learn(origin, 0.1 * Noise(origin, 3));
  EXPECT_GT(blend.MeanWeight(3), 0.9);
  for (int64_t origin = 500; origin < 503; ++origin) learn(origin, 30);
  EXPECT_LT(blend.MeanWeight(3), 0.15);
}

}  // namespace
}  // namespace takens
