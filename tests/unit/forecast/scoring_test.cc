#include <gmock/gmock.h>

#include "forecast/calibration.h"
#include "forecast/combination.h"
#include "forecast/options.h"
#include "forecast/participation.h"
#include "forecast/skill_score.h"
#include "unit/signals.h"

// The parts that learn from outcomes, each alone. Every outcome is 0, so a forecast is its own error.

namespace takens {
namespace {

constexpr std::array<double, 2> kZeros = {};
constexpr std::array<Slot, 2> kObserved = {};
const Table kArrived{kZeros, kObserved, kZeros.size()};

constexpr ModelKind Stub(uint32_t id, ModelTraits traits = {}) { return {.id = id, .traits = traits}; }
constexpr ModelKind kFallback = Stub(1, {.naive = true, .fallback = true});
constexpr ModelKind kFour[] = {kFallback, Stub(2), Stub(3), Stub(4)};
constexpr ModelKind kWithSpecialists[] = {Stub(9, {.specialist = true}), kFallback,
                                          Stub(8, {.specialist = true})};

// Noise of these sizes, for each model and then each lead.
EnsembleForecast Erring(int64_t origin, std::vector<double> sizes, size_t leads = 1) {
  EnsembleForecast forecast{leads, std::vector<uint32_t>(sizes.size() / leads, leads), std::move(sizes)};
  for (size_t i = 0; i < forecast.values.size(); ++i) forecast.values[i] *= Noise(origin, i);
  forecast.skew.resize(leads);
  return forecast;
}

void Teach(Blend& blend, int64_t first, int64_t end, const std::vector<double>& sizes) {
  constexpr int64_t kStepsPerOrigin = 3;
  for (int64_t origin = first; origin < end; ++origin) {
    EnsembleForecast forecast = Erring(origin, sizes);
    Combine(blend, sizes, /*volatility=*/1, std::nullopt, forecast);
    blend.set_age(kStepsPerOrigin * origin);
    blend.Learn(forecast, {kArrived, 0, 0, 1});
    blend.Reweigh(ModelSet().set());
  }
}

TEST(Combine, VolatilityWidensEverySpreadButThePriors) {
  const auto widening = [](bool prior) {
    const ModelKind kinds[] = {kFallback, Stub(2, {.prior = prior})};
    const std::vector<double> sizes = {1000, 1};
    Blend blend(kinds, 1);
    Teach(blend, 0, 200, sizes);
    EnsembleForecast calm = Erring(200, sizes);
    EnsembleForecast surprised = calm;
    Combine(blend, sizes, /*volatility=*/1, std::nullopt, calm);
    Combine(blend, sizes, /*volatility=*/3, std::nullopt, surprised);
    return surprised.spread[0] / calm.spread[0];
  };
  EXPECT_NEAR(widening(false), 3, 1e-9);
  EXPECT_NEAR(widening(true), 1, 1e-9);
}

TEST(Blend, DropsAFailingModelWithinAFewForecasts) {
  Blend blend(kFour, 1);
  Teach(blend, 0, 500, {1, 1, 1, 0.1});
  EXPECT_GT(blend.MeanWeight(3), 0.9);
  Teach(blend, 500, 503, {1, 1, 1, 30});
  EXPECT_LT(blend.MeanWeight(3), 0.15);
}

TEST(Blend, ScoresFollowTheIdsWhenModelsMoveGoAndCome) {
  Blend before(kFour, 1);
  Teach(before, 0, 500, {1, 0.1, 0.02, 1});
  constexpr ModelKind kChanged[] = {Stub(7), Stub(4), Stub(2), kFallback};
  Blend after(kChanged, 1);
  Archive::Load(Archive::Save(before), after);
  EXPECT_GT(after.MeanWeight(2), 0.9);
  EXPECT_EQ(after.MeanWeight(0), 0);
  // The new model is not taken for perfect just because it has no errors on record.
  after.Reweigh(ModelSet().set());
  EXPECT_LT(after.MeanWeight(0), 0.5);
}

TEST(Blend, ThePriorLeadsUntilAnotherHasLongDoneBetterOrDoesFarBetter) {
  constexpr ModelKind kWithPrior[] = {kFallback, Stub(2), Stub(3, {.prior = true})};
  const auto priors_weight = [&](int64_t origins, double rival_error) {
    Blend blend(kWithPrior, 1);
    Teach(blend, 0, origins, {2, rival_error, 1});
    return blend.MeanWeight(2);
  };
  EXPECT_EQ(priors_weight(0, 0.5), 1);
  EXPECT_GT(priors_weight(15, 0.5), 0.5);
  EXPECT_LT(priors_weight(3000, 0.5), 0.35);
  EXPECT_LT(priors_weight(15, 0.01), 0.05);
}

TEST(Blend, APriorThatJoinsAYoungStreamLateIsNotServedUntilItHasBeenScored) {
  constexpr ModelKind kWithout[] = {kFallback, Stub(2)};
  constexpr ModelKind kWith[] = {kFallback, Stub(2), Stub(3, {.prior = true, .slow = true})};
  Blend before(kWithout, 1);
  Teach(before, 0, 30, {1, 0.01});
  Blend after(kWith, 1);
  Archive::Load(Archive::Save(before), after);
  after.Reweigh(ModelSet().set());
  EXPECT_EQ(after.MeanWeight(2), 0);
  EXPECT_NEAR(after.RelianceOnPrior(0).weight, 0, 1e-9);
}

TEST(Blend, AModelThatHasNeverAnsweredDoesNotStandInForTheBest) {
  Blend blend(kFour, 1);
  Teach(blend, 0, 500, {3, 1, 0.1, 1});
  blend.ResetScores(3);
  blend.Reweigh(0b0111);
  const PerModel weights = blend.WeightsAmong(0, 0b1011);
  EXPECT_EQ(weights[3], 0);
  EXPECT_GT(weights[1], 0.7);
}

TEST(Blend, OldLargeErrorsDoNotHideWhichOfTwoNearlyExactModelsIsBetter) {
  Blend blend(kFour, 1);
  Teach(blend, 0, 1000, {10, 10, 1, 1});
  Teach(blend, 1000, 1100, {10, 10, 1e-3, 1e-5});
  EXPECT_GT(blend.MeanWeight(3), 0.95);
}

TEST(Blend, ASlowModelMustCutTheErrorByMoreThanAnotherToBeServed) {
  const auto weight = [](bool slow, double error) {
    const ModelKind kinds[] = {kFallback, Stub(2), Stub(3, {.slow = slow})};
    Blend blend(kinds, 1);
    Teach(blend, 0, 3000, {1, 1, error});
    return blend.MeanWeight(2);
  };
  // Beside two models that err by 1, it cuts the squared error by 1 / (2 error^2), which is 4%.
  EXPECT_GT(weight(false, 3.4), 0);
  EXPECT_EQ(weight(true, 3.4), 0);
  EXPECT_GT(weight(true, 1.3), 0.1);
}

TEST(Blend, OfTwoSlowModelsThatErrAlikeOneIsServed) {
  constexpr ModelKind kKinds[] = {kFallback, Stub(2, {.slow = true}), Stub(3, {.slow = true})};
  const std::vector<double> sizes = {1, 1.1, 1.1};
  Blend blend(kKinds, 1);
  for (int64_t origin = 0; origin < 3000; ++origin) {
    EnsembleForecast forecast = Erring(origin, sizes);
    forecast.values[2] = forecast.values[1];
    Combine(blend, sizes, /*volatility=*/1, std::nullopt, forecast);
    blend.set_age(origin);
    blend.Learn(forecast, {kArrived, 0, 0, 1});
    blend.Reweigh(ModelSet().set());
  }
  EXPECT_GT(blend.MeanWeight(1) + blend.MeanWeight(2), 0.1);
}

TEST(Blend, ServesAsItsSavedCopyDoesJustAfterADiscount) {
  constexpr ModelKind kKinds[] = {kFallback, Stub(2), Stub(3, {.slow = true})};
  for (int tenths = 20; tenths < 45; ++tenths) {
    Blend blend(kKinds, 1);
    Teach(blend, 0, 200, {1, 1, tenths / 10.0});
    blend.Discount(0.01);
    Blend loaded(kKinds, 1);
    Archive::Load(Archive::Save(blend), loaded);
    EXPECT_EQ(loaded.MeanWeight(2), blend.MeanWeight(2)) << tenths;
  }
}

class Specialists : public testing::Test {
 protected:
  // The errors of the first specialist, the plain model and the second specialist, at each of two leads.
  void Teach(const std::vector<double>& sizes, int origins = 300) {
    for (int i = 0; i < origins; ++i) {
      selector.Learn(Erring(++origin, sizes, 2), {kArrived, 0, 0, 2});
      selector.Refresh();
    }
  }

  std::optional<size_t> Leader(size_t group) const { return selector.Leader(group, 0b111); }

  SpecialistSelector selector{kWithSpecialists, 2};
  int64_t origin = 0;
};

TEST_F(Specialists, OneLeadsOnlyByAClearMarginAndThenAtLongerLeadsByAnyMargin) {
  Teach({0.65, 0.65, 1, 1, 2, 2});
  EXPECT_EQ(Leader(0), std::nullopt);
  EXPECT_EQ(Leader(1), std::nullopt);
  Teach({0.2, 0.65, 1, 1, 2, 2});
  EXPECT_EQ(Leader(0), 0);
  EXPECT_EQ(Leader(1), 0);
  Teach({0.2, 1.5, 1, 1, 2, 2});
  EXPECT_EQ(Leader(1), std::nullopt);
}

TEST_F(Specialists, TheBetterOfTwoLeadsWhereverItStandsIfItAnswers) {
  Teach({0.1, 0.4, 1, 1, 0.2, 0.1});
  EXPECT_EQ(Leader(0), 0);
  EXPECT_EQ(Leader(1), 2);
  EXPECT_EQ(selector.Leader(0, 0b110), 2);
}

TEST_F(Specialists, DigitsAtTheFirstLeadDoNotOutweighALostRun) {
  Teach({1e-9, 0.4, 1, 1, 1e-3, 0.1});
  EXPECT_EQ(Leader(0), 0);
  EXPECT_EQ(Leader(1), 2);
}

TEST_F(Specialists, OneThatBeatsTheLeaderNeedsNoMarginOfItsOwn) {
  Teach({0.45, 0.8, 1, 1, 0.55, 0.55});
  EXPECT_EQ(Leader(1), 2);
}

TEST_F(Specialists, OneKeepsTheLeadWhileManyOfItsRunsStayClose) {
  for (int i = 0; i < 150; ++i) {
    Teach({0.1, 0.02, 1, 1, 3, 3}, 1);
    Teach({0.1, 2.5, 1, 1, 3, 3}, 1);
  }
  EXPECT_EQ(Leader(1), 0);
}

TEST(SpecialistSelector, ANewFitOfOneLeavesTheComparisonOfTheOthers) {
  constexpr ModelKind kKinds[] = {Stub(7, {.specialist = true}), Stub(8, {.specialist = true}),
                                  Stub(9, {.specialist = true}), kFallback};
  SpecialistSelector selector(kKinds, 1);
  for (int origin = 0; origin < 300; ++origin)
    selector.Learn(Erring(origin, {0.1, 0.3, 2, 1}), {kArrived, 0, 0, 1});
  selector.ResetScores(2);
  selector.Refresh();
  SpecialistSelector loaded(kKinds, 1);
  Archive::Load(Archive::Save(selector), loaded);
  EXPECT_EQ(loaded.Leader(0, 0b1111), 0);
}

TEST(Calibration, BandsCoverAsTheyClaimThoughTheSpreadIsWrongAndErrorsAreSkewed) {
  const std::vector<double> levels = {0.5, 0.9};
  for (const double spread : {0.1, 20.0}) {
    Calibration calibration(levels, 1);
    std::vector<Band> bands;
    std::vector<double> covered(levels.size());
    for (int64_t origin = -1000; origin < 4000; ++origin) {
      const EnsembleForecast forecast{
          .leads = 1, .blended = {1 - std::exp(Noise(origin) / 2)}, .spread = {spread}, .skew = {0}};
      calibration.WriteBands(forecast, bands);
      for (size_t i = 0; i < bands.size() && origin >= 0; ++i)
        covered[i] += (bands[i].lower[0] <= 0 && 0 <= bands[i].upper[0]) / 4000.0;
      calibration.Learn(forecast, calibration.factors(), {kArrived, 0, 0, 1});
      calibration.Refresh([](size_t /*group*/) { return PriorReliance(); });
    }
    EXPECT_THAT(covered, testing::Pointwise(testing::DoubleNear(0.02), levels));
    EXPECT_THAT(calibration.coverage(), testing::Pointwise(testing::DoubleNear(0.05), levels));
    calibration.WriteBands({.leads = 1, .blended = {0}, .spread = {spread}, .skew = {0}}, bands);
    EXPECT_GT(bands[1].upper[0], -1.5 * bands[1].lower[0]);
  }
}

// The 80% band of a spread of 1, after 30 errors of 0.01.
std::pair<double, double> BandAfterSmallErrors(const PriorReliance& reliance) {
  const std::vector<double> levels = {0.8};
  Calibration calibration(levels, 1);
  const EnsembleForecast forecast{.leads = 1, .blended = {0.01}, .spread = {1}, .skew = {0.5}};
  for (int origin = 0; origin < 30; ++origin) {
    calibration.Learn(forecast, calibration.factors(), {kArrived, 0, 0, 1});
    calibration.Refresh([&](size_t /*group*/) { return reliance; });
  }
  std::vector<Band> bands;
  calibration.WriteBands(forecast, bands);
  return {bands[0].lower[0], bands[0].upper[0]};
}

TEST(Calibration, KeepsToThePriorsBandsAndTheirSkewUntilTheyArePlainlyWrong) {
  // Laplace's deciles are 1.61 mean errors from its median.
  EXPECT_THAT(BandAfterSmallErrors({.weight = 1, .overlap = 2}),
              testing::Pair(testing::DoubleNear(-0.8, 0.05), testing::DoubleNear(2.41, 0.1)));
  EXPECT_LT(BandAfterSmallErrors({.weight = 1, .overlap = 0.1}).second, 0.5);
  EXPECT_LT(BandAfterSmallErrors({.weight = 0}).second, 0.5);
}

TEST(SkillScore, CountsTheLeadsInARowThatBeatEveryNaiveModel) {
  constexpr ModelKind kNaive[] = {Stub(2, {.naive = true}), kFallback};
  const auto skilful_steps = [&](double first_error, double second_error) {
    SkillScore skill(kNaive, 2);
    for (int64_t origin = 0; origin < 300; ++origin) {
      EnsembleForecast forecast = Erring(origin, {1, 1, 5, 5}, 2);
      forecast.blended = {first_error * Noise(origin, 7), second_error * Noise(origin, 8)};
      skill.Learn(forecast, {kArrived, 0, 0, 2});
    }
    skill.Refresh(8);
    return skill.skilful_steps();
  };
  EXPECT_EQ(skilful_steps(0.5, 0.5), 2);
  EXPECT_EQ(skilful_steps(0.5, 2), 1);
  EXPECT_EQ(skilful_steps(1, 0.5), 0);
}

TEST(Participation, OnlyASlowModelRestsAndOnlyUntilItsNextFit) {
  for (const bool slow : {false, true}) {
    Participation participation;
    for (int origin = 0; origin < 100; ++origin) participation.NoteWeight({.slow = slow}, 0.1);
    EXPECT_FALSE(participation.resting());
    for (int origin = 0; origin < 100; ++origin) participation.NoteWeight({.slow = slow}, 0);
    EXPECT_EQ(participation.resting(), slow);
    participation.NoteFit();
    participation.NoteHindcast({.slow = slow}, 0.1);
    EXPECT_FALSE(participation.resting());
    participation.NoteHindcast({.slow = slow}, 0);
    EXPECT_EQ(participation.resting(), slow);
  }
}

TEST(Participation, AModelWithoutWeightSitsOutEverLongerAndOneWithWeightNever) {
  Participation participation;
  bool fitted = false;
  const auto refits = [&](int count, double weight) {
    std::string joined;
    for (int i = 0; i < count; ++i)
      joined += (fitted = participation.JoinsRefit({}, fitted, weight)) ? 'x' : '.';
    return joined;
  };
  EXPECT_EQ(refits(22, 0), "xxx.xx...xx.........xx");
  EXPECT_EQ(refits(4, 0.2), "xxxx");
  EXPECT_EQ(refits(4, 0), "xx.x");
}

TEST(Participation, AModelThatNeedsNoFitHasOneChanceBetweenSuspensions) {
  Participation participation;
  std::string joined;
  for (int i = 0; i < 17; ++i)
    joined += participation.JoinsRefit({.needs_no_fit = true}, true, 0) ? 'x' : '.';
  EXPECT_EQ(joined, "x.x...x.........x");
}

}  // namespace
}  // namespace takens
