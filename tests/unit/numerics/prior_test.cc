#include "numerics/prior/prior.h"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <random>

#include "unit/signals.h"

namespace takens::numerics::prior {
namespace {

using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::Pointwise;

// The medians, then the distances below, then those above. Empty if it has no outlook.
std::vector<double> Predict(std::span<const double> values, size_t leads, int age = 0,
                            size_t outlook_leads = 0) {
  const std::span<const double> known = values.first(values.size() - age);
  Outlook outlook;
  if (!MakeOutlook(known.last(std::min<size_t>(known.size(), kLongestContext)),
                   std::max(leads, outlook_leads), outlook)) {
    return {};
  }
  std::vector<double> all(3 * leads);
  const auto part = [&](size_t i) { return std::span(all).subspan(i * leads, leads); };
  Forecast(outlook, values, age, {part(0), part(1), part(2)});
  return all;
}

TEST(Prior, ForecastsAsTheTrainingProgramDoes) {
  std::ifstream file(PRIOR_CHECKS, std::ios::binary);
  const auto read = [&](size_t count) {
    std::vector<float> floats(count);
    file.read(reinterpret_cast<char*>(floats.data()), static_cast<std::streamsize>(count * sizeof(float)));
    return std::vector<double>(floats.begin(), floats.end());
  };
  int cases = 0;
  for (std::vector<double> head = read(3); file; head = read(3), ++cases) {
    const auto leads = static_cast<size_t>(head[2]);
    const std::vector<double> values = read(static_cast<size_t>(head[0]));
    std::vector<double> expected = read(3 * leads);
    for (double& median : std::span(expected).first(leads)) median += values.back();
    EXPECT_THAT(Predict(values, leads, static_cast<int>(head[1])),
                Pointwise(DoubleNear(1e-3 * Deviation(values)), expected))
        << values.size() << " values";
  }
  EXPECT_GE(cases, 10);
}

TEST(Prior, ALeadDoesNotDependOnHowManyThereAre) {
  const std::vector<double> values = WithNoise(RosslerSeries(500), 0.05);
  const std::vector<double> few = Predict(values, 20, 7);
  EXPECT_EQ(Predict(values, 20, 7, 300), few);
  const std::vector<double> many = Predict(values, 300, 7);
  for (size_t i = 0; i < few.size(); ++i) EXPECT_EQ(few[i], many[i / 20 * 300 + i % 20]) << i;
}

TEST(Prior, HasNothingToSayOfAConstant) {
  EXPECT_THAT(Predict(std::vector(100, 0.1), 8), testing::IsEmpty());
}

TEST(Prior, IsFiniteWithBandsOfSomeWidthOnAnySeries) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<double> values(2 + random() % (2 << random() % 12));
    const double unit = std::pow(10.0, static_cast<double>(random() % 161) - 80);
    const uint64_t period = 1 + random() % 30;
    const uint64_t kind = random() % 6;
    for (size_t t = 0; t < values.size(); ++t) {
      const auto time = static_cast<double>(t);
      const std::array shapes = {time,
                                 std::sin(time),
                                 t % period == 0 ? 1.0 : 0.0,
                                 std::pow(1.01, time),
                                 Noise(t, trial),
                                 static_cast<double>(t % period)};
      values[t] = unit * shapes[kind];
    }
    if (random() % 4 == 0) values.rbegin()[random() % 2] = 1e99;
    const int age = static_cast<int>(random() % OutlookSteps(values.size() / 2));
    const std::vector<double> all = Predict(values, 70, age);
    if (all.empty()) continue;
    SCOPED_TRACE(testing::Message() << "trial " << trial << ", kind " << kind << ", " << values.size()
                                    << " values");
    ASSERT_TRUE(std::ranges::all_of(all, [](double value) { return std::isfinite(value); }));
    ASSERT_THAT(std::vector(all.begin() + 70, all.end()), Each(testing::Gt(0)));
  }
}

}  // namespace
}  // namespace takens::numerics::prior
