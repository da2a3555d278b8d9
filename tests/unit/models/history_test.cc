#include "series/history.h"

#include <gmock/gmock.h>

namespace takens {
namespace {

TEST(History, KeepsTheLatestSlotsAndTheirNumbers) {
  History history(3);
  for (int i = 0; i < 1000; ++i) history.Append(i, Slot::kObserved);
  history.Revise(998, -1, Slot::kFilled);
  history.Revise(996, -2, Slot::kFilled);
  EXPECT_THAT(history.values(), testing::ElementsAre(997, -1, 999));
  EXPECT_EQ(history.first(), 997);
}

TEST(History, KnowsTheUnbrokenRunThroughGapsAndRevisions) {
  History history(10);
  for (int i = 0; i < 4; ++i) history.Append(i, Slot::kObserved);
  history.AppendMissing(1);
  history.Append(5, Slot::kFilled);
  EXPECT_EQ(history.table().unbroken, 1);
  history.Revise(4, 4, Slot::kObserved);
  EXPECT_EQ(history.table().unbroken, 6);
  history.AppendMissing(1'000'000'000'000);
  EXPECT_EQ(history.table().unbroken, 0);
  EXPECT_EQ(history.end(), 1'000'000'000'006);
}

}  // namespace
}  // namespace takens
