#include "models/cycles.h"

#include <gmock/gmock.h>

#include "unit/models/model_fixture.h"

namespace takens {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int> CyclesOf(const std::vector<double>& values) {
  const ModelFixture fixture(values);
  return FindCycles(Series(fixture.values, fixture.slots));
}

TEST(Cycles, FindsTheDayAndTheWeekOnADriftingLevel) {
  double level = 0;
  EXPECT_THAT(CyclesOf(Sampled(24 * 7 * 12,
                               [&](size_t hour) {
                                 level += 0.05 * Noise(hour, 1);
                                 return level + (hour / 24 % 7 < 5 ? 1 : 0.4) * (1 + Wave(hour, 24)) +
                                        0.1 * Noise(hour);
                               })),
              ElementsAre(24, 168));
}

TEST(Cycles, FindsNoneInNoiseOrAWalk) {
  double level = 0;
  EXPECT_THAT(CyclesOf(Sampled(4000, [](size_t t) { return Noise(t); })), IsEmpty());
  EXPECT_THAT(CyclesOf(Sampled(4000, [](size_t t) { return 1e6 + 0.0 * t; })), IsEmpty());
  EXPECT_THAT(CyclesOf(Sampled(4000, [&](size_t t) { return level += Noise(t); })), IsEmpty());
}

}  // namespace
}  // namespace takens
