#include "engine/directory.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

class DirectoryTest : public testing::Test {
 protected:
  static EngineClock::TimePoint At(int seconds) {
    return EngineClock::TimePoint(std::chrono::seconds(seconds));
  }

  std::shared_ptr<StreamEntry> Hear(const std::string& name, int seconds) {
    const std::shared_ptr<StreamEntry> known = directory.Find(name);
    std::shared_ptr<StreamEntry> entry = known ? known : directory.Add(name);
    directory.NoteHeard(*entry, {std::array{1.0}}, At(seconds));
    return entry;
  }

  Directory directory{2};
};

TEST_F(DirectoryTest, AStreamHeardOnceIsIdleAsSoonAsNothingIsLeftToDoForIt) {
  const auto entry = Hear("a", 0);
  entry->queued_commands = 1;
  EXPECT_FALSE(directory.FindIdle(At(0)));
  entry->applied_commands = 1;
  entry->phase = StreamEntry::Phase::kFirstTraining;
  EXPECT_FALSE(directory.FindIdle(At(0)));
  entry->phase = StreamEntry::Phase::kCold;
  EXPECT_EQ(directory.FindIdle(At(0)), entry);
}

TEST(Directory, SharesOutEachKindOfSensorWhenDevicesAnnounceThemInOrder) {
  constexpr size_t kShards = 4, kKinds = 8, kDevices = 400;
  Directory directory(kShards);
  size_t counts[kKinds][kShards] = {};
  size_t totals[kShards] = {};
  for (size_t i = 0; i < kKinds * kDevices; ++i) {
    const size_t shard = directory.Add(std::to_string(i))->shard;
    ++counts[i % kKinds][shard];
    ++totals[shard];
  }
  for (const size_t total : totals) EXPECT_EQ(total, kKinds * kDevices / kShards);
  for (const auto& of_kind : counts) EXPECT_LT(std::ranges::max(of_kind), kDevices / 3);
}

TEST_F(DirectoryTest, SilenceIsJudgedByTheStreamsOwnPace) {
  for (const int seconds : {0, 60, 120}) Hear("slow", seconds);
  EXPECT_FALSE(directory.FindIdle(At(359)));
  EXPECT_TRUE(directory.FindIdle(At(360)));
}

TEST_F(DirectoryTest, FindsTheOneIdleStreamAmongManyWarmOnes) {
  for (int i = 0; i < 1000; ++i) Hear(std::to_string(i), 0)->phase = StreamEntry::Phase::kWarm;
  EXPECT_FALSE(directory.FindIdle(At(1'000'000)));
  const auto cold = Hear("cold", 0);
  EXPECT_EQ(directory.FindIdle(At(0)), cold);
}

TEST_F(DirectoryTest, WithMoreSensorsThanRoomAFullSetStillSettles) {
  constexpr size_t kRoom = 100;
  for (int second = 0; second < 16; ++second) {
    for (int sensor = 0; sensor < 150; ++sensor) {
      const std::string name = std::to_string(sensor);
      if (!directory.Find(name) && directory.size() == kRoom) {
        const auto idle = directory.FindIdle(At(second));
        if (!idle) continue;
        directory.Remove(*idle);
      }
      Hear(name, second);
    }
  }
  int settled = 0;
  directory.ForEach([&](const auto& entry) { settled += entry->times_heard >= 8; });
  EXPECT_GE(settled, 90);
}

}  // namespace
}  // namespace takens
