#include "numerics/vectors.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "numerics/window_search.h"
#include "unit/signals.h"

namespace takens::numerics {
namespace {

TEST(Vectors, SortColumnsSortsAnyNumberOfRows) {
  constexpr size_t kWidth = 13;
  for (size_t rows = 1; rows <= 32; ++rows) {
    const std::vector<double> before = Sampled(rows * kWidth, [](size_t i) { return Noise(i); });
    std::vector<double> table = before;
    SortColumns(table, kWidth);
    for (size_t column = 0; column < kWidth; ++column) {
      std::vector<double> expected = Sampled(rows, [&](size_t row) { return before[row * kWidth + column]; });
      std::ranges::sort(expected);
      ASSERT_EQ(Sampled(rows, [&](size_t row) { return table[row * kWidth + column]; }), expected);
    }
  }
}

TEST(Vectors, CountWithinStopsAtTheFirstValueOutsideItsWideningBounds) {
  for (size_t size = 0; size <= 20; ++size) {
    const std::vector<double> edge =
        Sampled(size, [](size_t i) { return i % 2 == 0 ? 1 + 0.5 * i : -0.5 * i; });
    EXPECT_EQ(CountWithin(edge, 0, 1, 0.5), size);
    EXPECT_EQ(CountWithin(edge, 0, 1), std::min<size_t>(size, 1));
    for (size_t place = 0; place < size; ++place) {
      for (const double outside : {1.1 + 0.5 * place, -0.1 - 0.5 * place, double{NAN}}) {
        std::vector<double> values = edge;
        values[place] = values.back() = outside;
        EXPECT_EQ(CountWithin(values, 0, 1, 0.5), place);
      }
    }
  }
}

TEST(WindowSearch, FindsAPlantedShapeAtAnotherLevelAndNoneAcrossAGap) {
  for (const size_t length : {8, 32, 128}) {
    std::vector<double> values(3000);
    // The coarse pass presumes a signal that is smooth over one block.
    for (size_t t = 2; t < values.size(); ++t)
      values[t] = 1.9 * values[t - 1] - 0.91 * values[t - 2] + Noise(t);
    for (const size_t end : {1000 + length / 64, size_t{2000}}) {
      for (size_t age = 1; age <= length; ++age) values[end - age] = values[values.size() - age] + 7;
    }
    values[2005] = NAN;
    std::array<WindowMatch, 5> matches;
    ASSERT_GE(FindNearestWindows(values, {.length = length, .future = 10, .shifted = true}, matches), 4);
    EXPECT_EQ(matches[0].end, 1000 + length / 64);
    EXPECT_NEAR(matches[0].offset, -7, 1e-9);
    EXPECT_GT(matches[1].distance, 1e-6);
  }
}

}  // namespace
}  // namespace takens::numerics
