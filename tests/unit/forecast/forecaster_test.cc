#include <gmock/gmock.h>

#include "archive/archive.h"
#include "forecast/refit_schedule.h"
#include "unit/forecast/learner.h"

namespace takens {
namespace {

std::vector<double> Beats(size_t count) {
  return Sampled(count, [](size_t t) { return Wave(t) + 0.5 * Wave(t, 11.1) + 0.1 * Noise(t); });
}

class EachMethod : public testing::TestWithParam<Method> {
 protected:
  Learner Make(History history = History(1024)) const {
    return {{.horizon = 8, .learning = {.method = GetParam(), .hidden = {32}}}, std::move(history)};
  }
};

TEST_P(EachMethod, StepOneOfARampIsItsNextValue) {
  Learner learner = Make();
  learner.Learn(Sampled(300, [](size_t t) { return t; }));
  EXPECT_NEAR(learner.Predict().values[0], 300, GetParam() == Method::kMlp ? 0.49 : 1e-3);
}

TEST_P(EachMethod, ARestoredCopyContinuesExactlyWhetherOrNotItIsAsked) {
  const std::vector<double> values = Beats(1500);
  Learner original = Make();
  original.Learn(std::span(values).first(700));
  Learner copy = Make(original.history);
  Archive::Load(Archive::Save(original.forecaster), copy.forecaster);
  original.Learn(std::span(values).subspan(700));
  for (const double value : std::span(values).subspan(700)) {
    copy.Learn({&value, 1});
    copy.Predict();
  }
  EXPECT_EQ(copy.Predict(), original.Predict());
  EXPECT_EQ(Archive::Save(copy.forecaster), Archive::Save(original.forecaster));
}

TEST_P(EachMethod, HistoryInBulkEarnsItsWeightsAndBandsOnAHeldBackTail) {
  const std::vector<double> values = Beats(1008);
  Learner learner = Make();
  for (const double value : std::span(values).first(1000)) learner.Append(value);
  RunDueJobs(learner.forecaster);
  const Prediction prediction = learner.Predict();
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
    Learner learner({}, History(8192));
    for (const double value : std::span(values).first(6000)) learner.Append(value);
    RunDueJobs(learner.forecaster);
    const Prediction prediction = learner.Predict();
    for (size_t lead = 0; lead < 32; ++lead) {
      EXPECT_NEAR(prediction.values[lead], values[6000 + lead], 0.1) << since;
      EXPECT_LT(prediction.bands[0].upper[lead] - prediction.bands[0].lower[lead], 0.3) << since;
    }
  }
}

TEST(Forecaster, AJobSeesNothingThatArrivesAfterItWasTaken) {
  const auto forecast_after = [](double later) {
    Learner learner({}, History(1024));
    for (const double value : Beats(300)) learner.Append(value);
    const std::unique_ptr<TrainingJob> job = learner.forecaster.TakeJob(JobCost::kCheap);
    const History before = learner.history;
    for (int i = 0; i < 50; ++i) learner.Append(later);
    job->Run([] { return true; });
    learner.history = before;
    learner.forecaster.OnResize();
    learner.forecaster.Adopt(*job);
    return learner.Predict().values;
  };
  EXPECT_EQ(forecast_after(1), forecast_after(-1));
}

TEST(Forecaster, GivenRefitsFallOnEachMultiple) {
  Learner learner({.learning = {.method = Method::kRidge, .retrain_every = 100}}, History(1024));
  std::vector<uint64_t> due;
  for (const double value : Beats(350)) {
    learner.Append(value);
    if (learner.forecaster.JobDue(JobCost::kCheap)) due.push_back(learner.history.end());
    RunDueJobs(learner.forecaster);
  }
  EXPECT_THAT(due, testing::ElementsAre(100, 200, 300));
}

TEST(Forecaster, AJobThatWasOutWhenSavedFallsDueAgain) {
  Learner learner({}, History(1024));
  for (const double value : Beats(100)) learner.Append(value);
  const std::unique_ptr<TrainingJob> job = learner.forecaster.TakeJob(JobCost::kCheap);
  EXPECT_FALSE(learner.forecaster.JobDue(JobCost::kCheap));
  Learner restored({}, learner.history);
  Archive::Load(Archive::Save(learner.forecaster), restored.forecaster);
  EXPECT_TRUE(restored.forecaster.JobDue(JobCost::kCheap));
}

TEST(Forecaster, AnUnstableFreeRunIsNotPublished) {
  Learner learner({.horizon = 500, .learning = {.method = Method::kRidge}}, History(4096));
  const std::vector<double> growing = Sampled(200, [](size_t t) { return std::pow(1.05, t) * Wave(t, 9); });
  learner.Learn(growing);
  for (const double value : learner.Predict().values) EXPECT_LT(std::abs(value), 30 * std::pow(1.05, 200));
}

TEST(Forecaster, BatchesForecastAboutAsWellAsSingleSteps) {
  const std::vector<double> values =
      Sampled(14'032, [](size_t t) { return Wave(t) + Wave(t, 300) + (t < 6000 ? 0.1 : 0.2) * Noise(t); });
  const auto score = [&](size_t batch) {
    Learner learner({.learning = {.method = Method::kRidge}}, History(2048));
    double error = 0;
    double covered = 0;
    for (size_t t = 0; t < 14'000; ++t) {
      learner.forecaster.ExpectSlots(batch - 1 - t % batch);
      learner.Learn({&values[t], 1});
      if (t < 10'000 || t % 100 != 99) continue;
      const Prediction prediction = learner.Predict();
      for (size_t lead = 0; lead < 32; ++lead) {
        const double actual = values[t + 1 + lead];
        error += std::abs(prediction.values[lead] - actual);
        covered += prediction.bands[0].lower[lead] <= actual && actual <= prediction.bands[0].upper[lead];
      }
    }
    return std::tuple(error, covered / (40 * 32), Archive::Save(learner.forecaster));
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

}  // namespace
}  // namespace takens
