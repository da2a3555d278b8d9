#include <gmock/gmock.h>

#include "unit/store/residency_fixture.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

using StreamLimitTest = ResidencyFixture;

TEST_F(StreamLimitTest, ShortLivedNamesCannotLockASensorOutAndAKnownOneIsNeverRefused) {
  Start({.lockstep = true, .max_streams = 2});
  for (int i = 0; i < 20; ++i) {
    Pass(6s);
    ASSERT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
  }
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
    EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 800);
  }
  EXPECT_EQ(Hear("new"), Admission::kTooManyStreams);
  EXPECT_EQ(engine().counters().evicted_streams, 0);
}

TEST_F(StreamLimitTest, OnlyNewNamesDisplaceSleepersAndThoseWithLeastToLoseGoFirst) {
  Start({.lockstep = true, .max_streams = 3, .max_dormant = 3});
  Hear("valued");
  Pass(2min);
  for (int i = 0; i < 20; ++i) {
    Hear("brief" + std::to_string(i), 10);
    Pass(2min);
  }
  const EngineCounters counters = engine().counters();
  EXPECT_EQ(counters.streams, 4);
  EXPECT_EQ(counters.evicted_streams, 17);
  EXPECT_EQ(engine().TakeDeleted().size(), 17);
  EXPECT_THAT(rig->sink.Of("brief0").losses, ElementsAre(HasSubstr("gave way")));
  Pass(10min);
  Start();
  EXPECT_EQ(engine().counters().streams, 4);
  EXPECT_EQ(rig->StatusOf("valued").origin, 400);
}

TEST_F(StreamLimitTest, MoreSensorsThanRoomKeepEveryReading) {
  Start({.lockstep = true, .max_streams = 20});
  for (int i = 0; i < 30; ++i) ASSERT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  for (const bool restart : {false, true}) {
    if (restart) Start();
    EXPECT_EQ(std::ranges::count(engine().ReportAll(), true, &StreamReport::asleep), 10);
  }
  for (int i = 0; i < 30; ++i) {
    Hear(std::to_string(i), 1);
    EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 2);
    EXPECT_FALSE(Sleeps(std::to_string(i)));
  }
}

TEST_F(StreamLimitTest, AFloodOfNamesStaysBoundedAndDisplacesOnlyItsOwn) {
  Start({.lockstep = true, .max_streams = 10, .max_dormant = 100});
  Hear("valued", 20);
  Pass(1h);
  for (int i = 0; i < 2000; ++i) ASSERT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  const EngineCounters counters = engine().counters();
  EXPECT_LT(counters.streams, 400);
  EXPECT_EQ(counters.streams + counters.evicted_streams, 2001);
  EXPECT_EQ(rig->StatusOf("valued").origin, 20);
}

TEST_F(StreamLimitTest, RefusedNamesDisplaceNoSleeper) {
  Start();
  for (int i = 0; i < 5; ++i) Hear(std::to_string(i));
  Pass(2min);
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  Pass(61min);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(Hear("new"), Admission::kNoMemory);
    Pass(1s);
  }
  EXPECT_EQ(engine().counters().streams, 5);
}

}  // namespace
}  // namespace takens
