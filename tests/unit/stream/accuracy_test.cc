#include "unit/stream/trial.h"

namespace takens {
namespace {

TEST(Accuracy, WhiteNoiseIsForecastNearlyAsWellAsPossibleAndClaimsNoSkill) {
  const Trial trial(Sampled(6000, [](size_t t) { return Noise(t); }), 2000, {.levels = {0.5, 0.8, 0.95}});
  EXPECT_LT(trial.error, 1.03 * trial.zero_error);
  EXPECT_LT(trial.skilful_steps, 0.5);
  EXPECT_NEAR(trial.coverage[0], 0.5, 0.03);
  EXPECT_NEAR(trial.coverage[1], 0.8, 0.03);
  EXPECT_NEAR(trial.coverage[2], 0.95, 0.02);
}

TEST(Accuracy, ARandomWalkIsForecastNearlyAsWellAsPossibleAndClaimsNoSkill) {
  double ratio = 0;
  for (const uint64_t seed : {0, 1, 2}) {
    double level = 0;
    const Trial trial(Sampled(8000, [&](size_t t) { return level += Noise(t, seed); }), 2000);
    ratio = std::max(ratio, trial.error / trial.last_value_error);
    EXPECT_LT(trial.skilful_steps, 0.5);
    EXPECT_NEAR(trial.coverage[0], 0.8, 0.05);
  }
  EXPECT_LT(ratio, 1.03);
}

TEST(Accuracy, AWeeklyPatternIsForecastCloseToItsNoise) {
  const auto load = [](size_t hour) {
    return (hour / 24 % 7 < 5 ? 10 : 4) * (1.2 + Wave(hour, 24)) + Noise(hour);
  };
  const Trial trial(Sampled(4000, load), 2500);
  EXPECT_LT(trial.error, 1.12 * std::sqrt(2 / std::numbers::pi));
  EXPECT_GT(trial.skilful_steps, 28);
}

TEST(Accuracy, ANewStreamHasItsDayAndHonestBandsFromItsThirdDay) {
  const auto load = [](size_t t) { return (t % 24 >= 8 && t % 24 < 18 ? 10 : 2) + 0.5 * Noise(t); };
  const Trial trial(Sampled(300, load), 50);
  EXPECT_LT(trial.error, 1.35 * 0.5 * std::sqrt(2 / std::numbers::pi));
  EXPECT_NEAR(trial.coverage[0], 0.8, 0.08);
}

// The prior expects far more noise than these have, and the models that take over from it do not.
TEST(Accuracy, BandsStayHonestAsTheFittedModelsTakeOverFromThePrior) {
  for (const double noise : {0.01, 0.1}) {
    double coverage = 0;
    for (const uint64_t seed : {0, 1, 2, 3}) {
      const Trial trial(Sampled(1232, [&](size_t t) { return 0.1 * t + noise * Noise(t, seed); }), 576);
      coverage += trial.coverage[0] / 4;
    }
    EXPECT_NEAR(coverage, 0.8, 0.07) << noise;
  }
}

TEST(Accuracy, BeyondItsValidTimeAChaoticMapIsForecastAsWellAsByItsMedian) {
  double x = 0.3;
  const std::vector<double> values =
      Sampled(5000, [&](size_t /*step*/) { return x = 1.9 * std::min(x, 1 - x); });
  const Trial trial(values, 3000, {.horizon = {128}});
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  double medians_error = 0;
  for (const double value : values)
    medians_error += std::abs(value - sorted[sorted.size() / 2]) / values.size();
  EXPECT_LT(std::reduce(&trial.error_by_lead[64], &trial.error_by_lead[127]) / 63, 1.1 * medians_error);
}

TEST(Accuracy, BandsFollowTheDifficultyOfTheMoment) {
  const std::vector<double> values =
      Sampled(3000, [](size_t t) { return (t / 300 % 2 == 0 ? 1 : 8) * Noise(t); });
  Rig rig;
  const auto width_at = [&](size_t origin) {
    rig.stream.Add({std::span(values).first(origin).subspan(rig.stream.origin())}, rig.events);
    const Band band = rig.Predict().prediction.bands[0];
    return band.upper[0] - band.lower[0];
  };
  const double calm = width_at(2600);
  EXPECT_GT(width_at(2900), 3 * calm);
}

TEST(Accuracy, NoisyChaosIsForecastCloseToItsNoiseAtEitherHorizon) {
  const std::vector<double> values = WithNoise(LorenzSeries(2600), 0.01);
  const Trial brief({values.data(), 2232}, 1500);
  const Trial lengthy(values, 1500, {.horizon = {400}});
  EXPECT_LT(brief.error_by_lead[31], 0.05 * Deviation(values));
  EXPECT_LT(brief.error_by_lead[31], 1.02 * lengthy.error_by_lead[31]);
  EXPECT_EQ(brief.rig.Predict().prediction.model, "dynamics");
}

TEST(Accuracy, AChaoticMapIsForecastToManyDigits) {
  double x = 0.3;
  const Trial trial(Sampled(1200, [&](size_t /*step*/) { return x = 3.9 * x * (1 - x); }), 900,
                    {.horizon = {8}});
  EXPECT_LT(trial.error, 1e-4);
}

TEST(Accuracy, AStreamThatSwitchesFromLorenzToRosslerRecovers) {
  const std::vector<double> after = WithNoise(RosslerSeries(2600), 0.01);
  std::vector<double> both = WithNoise(LorenzSeries(3000), 0.01);
  both.insert(both.end(), after.begin(), after.end());
  EXPECT_LT(Trial(both, 5000).error, 1.5 * Trial(after, 2000).error);
}

}  // namespace
}  // namespace takens
