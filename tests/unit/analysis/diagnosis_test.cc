#include "analysis/diagnosis.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <numbers>

#include "numerics/random.h"

namespace takens {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr double kLorenzExponent = 0.906;

// NaN is a gap.
Diagnosis DiagnosisOf(size_t count, double noise, const std::function<double(double step)>& next) {
  numerics::Random random(7);
  Gridded series{.length = count};
  for (size_t i = 0; i < count; ++i) {
    series.values.push_back(next(static_cast<double>(i)) + noise * random.Bell());
    series.slots.push_back(std::isnan(series.values.back()) ? Slot::kMissing : Slot::kObserved);
  }
  return Diagnose(series, {});
}

// By the midpoint method, in steps of a thousandth.
std::function<double(double)> LorenzEvery(double step) {
  return [step, x = -8.0, y = 8.0, z = 27.0](double) mutable {
    const auto change = [](double h, double a, double b, double c) {
      return std::array{h * 10 * (b - a), h * (a * (28 - c) - b), h * (a * b - 8 * c / 3)};
    };
    for (int i = 0; i < std::lround(1000 * step); ++i) {
      const auto half = change(0.0005, x, y, z);
      const auto whole = change(0.001, x + half[0], y + half[1], z + half[2]);
      x += whole[0];
      y += whole[1];
      z += whole[2];
    }
    return x;
  };
}

TEST(Diagnosis, KnowsLorenzAtAnySamplingRateAndUnderALittleNoise) {
  for (const auto& [step, noise] : {std::pair(0.008, 0.0), {0.01, 0.0}, {0.02, 0.08}, {0.05, 0.0}}) {
    SCOPED_TRACE(step);
    const Diagnosis found = DiagnosisOf(12'000, noise, LorenzEvery(step));
    EXPECT_NEAR(found.information.delay * step, 0.17, 0.04);
    EXPECT_EQ(found.neighbours.dimension, 3);
    EXPECT_EQ(found.attractor.dominant, 3);
    EXPECT_EQ(found.attractor.wings, 2);
    EXPECT_NEAR(found.neighbours.noise * found.standard.scale, noise, 0.02);
    ASSERT_TRUE(found.divergence.line);
    EXPECT_NEAR(found.divergence.line->exponent / step, kLorenzExponent, 0.15 * kLorenzExponent);
  }
}

TEST(Diagnosis, IsIndifferentToGapsOffsetAndUnit) {
  const auto lorenz = LorenzEvery(0.02);
  const Diagnosis found = DiagnosisOf(12'000, 0, [&](double i) {
    const double value = 1e6 + 1e-3 * lorenz(i);
    return std::fmod(i, 2500) < 40 ? NAN : value;
  });
  EXPECT_EQ(found.attractor.wings, 2);
  ASSERT_TRUE(found.divergence.line);
  EXPECT_NEAR(found.divergence.line->exponent / 0.02, kLorenzExponent, 0.15 * kLorenzExponent);
}

TEST(Diagnosis, KnowsTheHenonMap) {
  const Diagnosis found = DiagnosisOf(5000, 0, [x = 0.63, y = 0.19](double) mutable {
    y = 0.3 * std::exchange(x, 1 - 1.4 * x * x + y);
    return x;
  });
  EXPECT_EQ(found.information.delay, 1);
  EXPECT_EQ(found.neighbours.dimension, 2);
  ASSERT_TRUE(found.divergence.line);
  EXPECT_NEAR(found.divergence.line->exponent, 0.419, 0.15 * 0.419);
}

TEST(Diagnosis, ClaimsNothingOfWhiteNoise) {
  const Diagnosis found = DiagnosisOf(5000, 3, [](double) { return 0; });
  EXPECT_FALSE(found.neighbours.dimension);
  EXPECT_EQ(found.attractor.dominant, 0);
  EXPECT_THAT(found.cycles, IsEmpty());
  EXPECT_NEAR(found.neighbours.noise, 1, 0.08);
  EXPECT_FALSE(found.divergence.line);
}

// Red noise, a random walk, and two resonances that noise drives.
TEST(Diagnosis, TakesNoColouredNoiseForChaos) {
  for (const auto& [a, b] : {std::pair(0.95, 0.0), {1.0, 0.0}, {1.9, -0.99}, {1.95, -0.999}}) {
    for (uint64_t seed = 0; seed < 3; ++seed) {
      const Diagnosis found =
          DiagnosisOf(6000, 0, [a, b, x = 0.0, y = 0.0, random = numerics::Random(seed)](double) mutable {
            y = std::exchange(x, a * x + b * y + random.Bell());
            return x;
          });
      EXPECT_FALSE(found.divergence.line) << a << ' ' << seed;
      EXPECT_EQ(found.attractor.wings, 0);
      EXPECT_EQ(found.cycles.empty(), b == 0) << a << ' ' << seed;
    }
  }
}

TEST(Diagnosis, FindsTheCycleAndNoiseOfAWaveAndNoChaos) {
  const Diagnosis found =
      DiagnosisOf(5000, 0.05, [](double i) { return std::sin(2 * std::numbers::pi * i / 48); });
  EXPECT_THAT(found.cycles, ElementsAre(48));
  EXPECT_EQ(found.neighbours.dimension, 2);
  EXPECT_EQ(found.attractor.dominant, 2);
  EXPECT_NEAR(found.neighbours.noise * found.standard.scale, 0.05, 0.005);
  EXPECT_FALSE(found.divergence.line);
  EXPECT_FALSE(
      DiagnosisOf(5000, 0, [](double i) { return std::sin(i / 7.3) + std::sin(i / 4.1); }).divergence.line);
}

}  // namespace
}  // namespace takens
