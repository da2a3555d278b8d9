#include "models/prior/prior.h"

#include <gmock/gmock.h>

#include "unit/models/model_fixture.h"

namespace takens {
namespace {

constexpr size_t kLeads = 48;

double DailyLoad(size_t t) { return (t % 48 >= 16 && t % 48 < 36 ? 10 : 2) + 0.1 * Noise(t); }

// NaN unless it answers.
double PriorsError(std::vector<double> values, const std::function<double(size_t)>& signal) {
  const size_t origin = values.size();
  const std::vector<double> run = ModelFixture(std::move(values)).Run(Prior(), kLeads);
  double error = 0;
  for (size_t lead = 0; lead < run.size(); ++lead) error += std::abs(run[lead] - signal(origin + lead));
  return run.size() == kLeads ? error / kLeads : NAN;
}

std::vector<double> WithGap(size_t before, size_t gap, size_t after) {
  std::vector<double> values = Sampled(before + gap + after, DailyLoad);
  std::fill_n(&values[before], gap, NAN);
  return values;
}

TEST(PriorModel, ForecastsACycleThatItHasSeenTwiceAtAnyAgeOfTheOutlook) {
  for (size_t size = 110; size < 700; size += 7)
    EXPECT_LT(PriorsError(Sampled(size, DailyLoad), DailyLoad), 0.4) << size;
}

TEST(PriorModel, RemembersTheCyclesBeforeAShortGap) {
  for (size_t after = 64; after < 80; ++after)
    EXPECT_LT(PriorsError(WithGap(600, 30, after), DailyLoad), 0.4) << after;
}

TEST(PriorModel, WaitsForEnoughValuesAfterALongGap) {
  EXPECT_THAT(PriorsError(WithGap(600, 1000, 100), DailyLoad), testing::IsNan());
  for (size_t after = 150; after < 166; ++after)
    EXPECT_LT(PriorsError(WithGap(600, 1000, after), DailyLoad), 0.4) << after;
}

TEST(PriorModel, AFewValuesBeforeAGapChangeNothing) {
  for (const size_t gap : {45, 573, 9597}) {
    for (size_t after = 100; after < 160; ++after)
      EXPECT_LT(PriorsError(WithGap(3, gap, after), DailyLoad), 0.4) << gap << ", " << after;
  }
}

TEST(PriorModel, FollowsAStepBetweenTwoOutlooks) {
  for (const double noise : {0.0, 1.0}) {
    const auto stepped = [&](size_t t) { return noise * Noise(t) + (t >= 642 ? 100 : 0); };
    const std::vector<double> run = ModelFixture(Sampled(652, stepped)).Run(Prior(), 1);
    EXPECT_THAT(run, testing::ElementsAre(testing::DoubleNear(100, 10))) << noise;
  }
}

}  // namespace
}  // namespace takens
