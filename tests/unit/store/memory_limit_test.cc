#include <gmock/gmock.h>

#include "unit/store/residency_fixture.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class MemoryLimitTest : public ResidencyFixture {
 protected:
  // Sets the least limit, to within a stream, at which so many are admitted.
  void LimitMemoryTo(size_t streams) {
    for (size_t bytes = 16 << 20;; bytes += 16 << 10) {
      memory = {.limit_bytes = bytes, .stated_bytes = bytes};
      Capacity capacity({.lockstep = true}, 0);
      capacity.SetMemory(memory);
      std::deque<StreamEntry> entries;
      while (capacity.RoomFor(Footprint(RidgeSettings())) == Admission::kAccepted) {
        entries.emplace_back("", 0).footprint = Footprint(RidgeSettings());
        capacity.Count(entries.back());
      }
      if (entries.size() >= streams) return;
    }
  }
};

TEST_F(MemoryLimitTest, AStartWithLimitsFarTooLowCostsNoReading) {
  const std::array<size_t, 3> counts = {1, 20, 400};
  Start();
  for (int i = 0; i < 30; ++i) Hear(std::to_string(i), counts[i % 3]);

  Start({.lockstep = true, .max_streams = 1, .max_dormant = 1});
  for (int i = 0; i < 30; ++i) {
    Pass(6s);
    Hear("new" + std::to_string(i), 1);
  }
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  EXPECT_EQ(Hear("another"), Admission::kNoMemory);
  EXPECT_TRUE(engine().counters().short_of_memory);
  for (int i = 0; i < 30; ++i) EXPECT_EQ(Hear(std::to_string(i), 1), Admission::kAccepted);
  EXPECT_GE(engine().counters().sleeping_streams, 29);
  Pass(1min);

  memory = {};
  Start();
  for (int i = 0; i < 30; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, counts[i % 3] + 1);
}

TEST_F(MemoryLimitTest, MemoryIsReservedForWhatAStreamGrowsTo) {
  LimitMemoryTo(5);
  Start();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Hear(std::to_string(i), 100), Admission::kAccepted);
  EXPECT_FALSE(engine().counters().short_of_memory);
  EXPECT_EQ(Hear("late"), Admission::kNoMemory);
  EXPECT_TRUE(engine().counters().short_of_memory);
  for (int second = 0; second < 3; ++second) {
    for (int i = 0; i < 5; ++i) Hear(std::to_string(i));
    Pass(1s);
  }
  EXPECT_EQ(engine().counters().sleeping_streams, 0);

  Forget("0");
  Forget("1");
  EXPECT_EQ(Hear("late"), Admission::kAccepted);
  Pass(10min);
  EXPECT_FALSE(engine().counters().short_of_memory);
}

TEST_F(MemoryLimitTest, MemoryThatSomethingElseHasTakenRefusesNewStreamsAndSendsIdleOnesToSleep) {
  Start();
  Hear("idle");
  memory = {.used_bytes = 1 << 30, .limit_bytes = 1 << 30, .stated_bytes = 1 << 30};
  Pass(6s);
  EXPECT_TRUE(Sleeps("idle"));
  EXPECT_EQ(Hear("new"), Admission::kNoMemory);
  memory.used_bytes /= 2;
  Pass(1s);
  EXPECT_EQ(Hear("new"), Admission::kAccepted);
}

TEST_F(MemoryLimitTest, OnlyALastingShortageMakesAMistakenSettingFinalAndNeverASleepers) {
  const auto mistaken = [](std::string_view /*stream*/) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 256};
    return settings;
  };
  const auto keep_busy = [&](int seconds) {
    for (int i = 0; i < seconds; ++i) {
      Hear("busy", 1);
      Pass(1s);
    }
  };
  Start();
  for (const char* stream : {"busy", "idle"}) Hear(stream);
  Start({.lockstep = true}, mistaken);

  memory = {.limit_bytes = 1 << 30, .stated_bytes = 1};  // All is reserved, and nothing is used.
  keep_busy(40);
  for (const size_t used_bytes : {1 << 30, 0, 1 << 30}) {
    memory.used_bytes = used_bytes;
    keep_busy(20);
  }
  EXPECT_TRUE(Sleeps("idle"));
  EXPECT_THAT(rig->sink.Of("busy").losses, IsEmpty());
  keep_busy(60);
  EXPECT_THAT(rig->sink.Of("busy").losses, ElementsAre(HasSubstr("final")));

  memory = {};
  Start();
  EXPECT_EQ(rig->StatusOf("busy").history_steps, 256);
  EXPECT_EQ(rig->StatusOf("idle").history_steps, 400);
}

TEST_F(MemoryLimitTest, AStandbyCountsTowardsTheMemory) {
  const auto reserved_at = [&](int64_t horizon) {
    Start({.lockstep = true}, [horizon](std::string_view) {
      StreamSettings settings = RidgeSettings();
      settings.horizon = {horizon};
      return settings;
    });
    Hear("a");
    Pass(2s);
    return engine().counters().memory_reserved_bytes;
  };
  const auto alone = reserved_at(8);
  reserved_at(9);
  EXPECT_GT(reserved_at(8), alone);
}

TEST_F(MemoryLimitTest, TheFirstStreamIsAdmittedAndStaysAwakeUnderAnyLimit) {
  memory = {.limit_bytes = 1 << 20, .stated_bytes = 1 << 20};
  Start();
  EXPECT_EQ(Hear("first"), Admission::kAccepted);
  Pass(2s);
  EXPECT_FALSE(Sleeps("first"));
  EXPECT_EQ(Hear("second"), Admission::kNoMemory);
  EXPECT_GT(engine().counters().memory_needed_bytes, engine().counters().memory_share_bytes);
}

TEST_F(MemoryLimitTest, AVeryLongHistoryIsReservedAtOnceOnlyIfItsStreamCannotSleep) {
  memory = {.limit_bytes = 512 << 20, .stated_bytes = 512 << 20};
  Start({.lockstep = true}, [](std::string_view stream) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 10'000'000};
    settings.hold = stream == "held";
    return settings;
  });
  for (int i = 0; i < 10; ++i) EXPECT_EQ(Hear(std::to_string(i)), Admission::kAccepted);
  Pass(1s);
  EXPECT_FALSE(engine().counters().short_of_memory);
  EXPECT_EQ(Hear("held"), Admission::kNoMemory);
}

// Every wake sends another stream to the disk, while the store writes and the trainer trains.
TEST_F(MemoryLimitTest, LiveStreamsThatDoNotFitTakeTurnsAndLoseNothing) {
  Start();
  for (int i = 0; i < 12; ++i) Hear(std::to_string(i));
  LimitMemoryTo(1);
  Start({.threads = 3});
  for (size_t step = 0; step < 300; ++step) {
    for (int i = 0; i < 12; ++i)
      engine().Submit({.stream = std::to_string(i), .samples = {{&sine[step], 1}}});
    engine().Flush();
  }
  ASSERT_TRUE(engine().Drain(kPatience));
  EXPECT_GT(engine().counters().sleeping_streams, 0);
  EXPECT_EQ(engine().counters().damaged_streams, 0);
  Start();
  for (int i = 0; i < 12; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, 700);
}

}  // namespace
}  // namespace takens
