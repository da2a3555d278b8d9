#include <gmock/gmock.h>

#include "archive/archive.h"
#include "forecast/blend.h"
#include "forecast/refit_schedule.h"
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
  RunDueJobs(forecaster);
  const Prediction prediction = PredictionOf(forecaster);
  EXPECT_GT(prediction.skilful_steps, 3);
  EXPECT_NEAR(prediction.values[2], values[1002], 0.4);
  EXPECT_NEAR(prediction.bands[0].upper[0] - prediction.bands[0].lower[0], 0.35, 0.15);
}

INSTANTIATE_TEST_SUITE_P(Forecaster, EachMethod,
                         testing::Values(Method::kAuto, Method::kRidge, Method::kMlp));

TEST(Forecaster, HistoryInBulkMayEndInANewRegime) {
  for (const size_t since : {400, 1600}) {
    const std::vector<double> values = Sampled(6032, [&](size_t t) {
      return (t < 6000 - since ? Wave(t, 23.6) : 12 + Wave(t, 17.1)) + 0.02 * Noise(t);
    });
    Forecaster forecaster({}, History(8192));
    for (const double value : std::span(values).first(6000)) forecaster.Append(value, Slot::kObserved);
    RunDueJobs(forecaster);
    const Prediction prediction = PredictionOf(forecaster);
    for (size_t lead = 0; lead < 32; ++lead) {
      EXPECT_NEAR(prediction.values[lead], values[6000 + lead], 0.1) << since;
      EXPECT_LT(prediction.bands[0].upper[lead] - prediction.bands[0].lower[lead], 0.3) << since;
    }
  }
}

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
    RunDueJobs(forecaster);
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

TEST(Forecaster, BatchesForecastAboutAsWellAsSingleSteps) {
  const std::vector<double> values =
      Sampled(14'032, [](size_t t) { return Wave(t) + Wave(t, 300) + (t < 6000 ? 0.1 : 0.2) * Noise(t); });
  const auto score = [&](size_t batch) {
    Forecaster forecaster({.learning = {.method = Method::kRidge}}, History(2048));
    double error = 0;
    double covered = 0;
    for (size_t t = 0; t < 14'000; ++t) {
      forecaster.ExpectSlots(batch - 1 - t % batch);
      Feed(forecaster, {&values[t], 1});
      if (t < 10'000 || t % 100 != 99) continue;
      const Prediction prediction = PredictionOf(forecaster);
      for (size_t lead = 0; lead < 32; ++lead) {
        const double actual = values[t + 1 + lead];
        error += std::abs(prediction.values[lead] - actual);
        covered += prediction.bands[0].lower[lead] <= actual && actual <= prediction.bands[0].upper[lead];
      }
    }
    return std::tuple(error, covered / (40 * 32), Archive::Save(forecaster));
  };
  const auto [error, coverage, state] = score(1);
  const auto [batched_error, batched_coverage, batched_state] = score(100);
  EXPECT_NE(batched_state, state);
  EXPECT_LT(batched_error, 1.05 * error);
  EXPECT_NEAR(batched_coverage, 0.8, 0.05);
}

TEST(RefitSchedule, EveryChangeIsFollowedByARefitThatHasEnoughToLearnFrom) {
  constexpr size_t kHistory = 16384;
  // However many early refits the changes before it have left.
  for (const uint64_t between : {1300, 2000, 3100, 5000, 9000}) {
    RefitSchedule schedule(JobCost::kCheap, 0);
    for (uint64_t change = kHistory; change < kHistory + 12 * between; change += between) {
      schedule.NoteChange(change);
      bool relearned = false;
      for (uint64_t age = 0; age < between; ++age) {
        if (!schedule.Due(change + age)) continue;
        schedule.Start(change + age, age, kHistory, kHistory);
        schedule.Finish(/*helped=*/false);
        relearned = relearned || (age >= 256 && age < 1200);
      }
      EXPECT_TRUE(relearned) << "changes " << between << " apart, at step " << change;
    }
  }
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
