#include "numerics/point_index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "numerics/random.h"

namespace takens::numerics {
namespace {

// Later axes vary less, as principal axes do.
PointIndex::Point DrawPoint(Random& random, double size = 1) {
  PointIndex::Point point;
  for (size_t axis = 0; axis < point.size(); ++axis) point[axis] = size * random.Bell() / (1 + axis * axis);
  return point;
}

std::vector<PointIndex::Entry> DrawEntries(Random& random, uint32_t count) {
  std::vector<PointIndex::Entry> entries(count);
  for (uint32_t label = 0; label < count; ++label) entries[label] = {DrawPoint(random), label};
  return entries;
}

TEST(PointIndex, FindsWhatAFullScanFindsOutsideTheExcludedLabels) {
  Random random(1);
  std::vector<PointIndex::Entry> entries = DrawEntries(random, 1003);
  const PointIndex index(entries);
  entries.erase(entries.begin() + 100, entries.begin() + 400);
  for (int trial = 0; trial < 40; ++trial) {
    const PointIndex::Point query = DrawPoint(random, 3);  // Some lie beyond every point.
    std::ranges::sort(entries, {}, [&](const PointIndex::Entry& entry) {
      double sum = 0;
      for (size_t axis = 0; axis < query.size(); ++axis) sum += std::pow(entry.point[axis] - query[axis], 2);
      return sum;
    });
    std::array<PointIndex::Match, 7> matches{};
    ASSERT_TRUE(index.FindNearest(query, {100, 300}, matches));
    for (size_t rank = 0; rank < matches.size(); ++rank)
      EXPECT_EQ(index.at(matches[rank].place).label, entries[rank].label);
  }
}

TEST(PointIndex, FailsWithTooFewPointsOrAQueryThatIsNotFinite) {
  Random random(1);
  const PointIndex index(DrawEntries(random, 5));
  std::array<PointIndex::Match, 5> matches{};
  EXPECT_TRUE(index.FindNearest({}, {}, matches));
  EXPECT_FALSE(index.FindNearest({}, {0, 1}, matches));
  EXPECT_FALSE(index.FindNearest({NAN}, {}, matches));
  EXPECT_FALSE(index.FindNearest({INFINITY}, {}, matches));
  EXPECT_FALSE(PointIndex().FindNearest({}, {}, matches));
}

}  // namespace
}  // namespace takens::numerics
