#include <gmock/gmock.h>

#include "unit/store/faulty_disk.h"
#include "unit/store/residency_fixture.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// The disk comes first, so that it outlasts the store.
class SleepFaultsTest : public FaultyDisk, public ResidencyFixture {};

TEST_F(SleepFaultsTest, DamageToASleeperIsCountedAndItsSequenceGoesOn) {
  Start();
  Hear("a");
  Pass(2min);
  Start();
  ASSERT_TRUE(Sleeps("a"));
  Database database(directory.database());
  database.Execute("UPDATE streams SET series = zeroblob(100)");
  Hear("a");
  EXPECT_EQ(engine().counters().damaged_streams, 1);
  EXPECT_EQ(rig->StatusOf("a").origin, 400);
  EXPECT_EQ(rig->StatusOf("a").sequence, 2);
}

TEST_F(SleepFaultsTest, InputWaitsForASleeperThatCannotBeReadAndOthersGoOn) {
  const std::vector<double> long_input = NoisySine(3000);
  for (const int error : {EIO, ENOMEM}) {
    const std::string stream = std::to_string(error);
    Start();
    Hear(stream);
    Pass(2min);
    Start({});
    ASSERT_TRUE(Sleeps(stream));

    FaultyDisk::read_error = error;
    engine().Submit({.stream = stream, .samples = {long_input}});
    engine().Submit({.stream = stream, .samples = {sine}});
    engine().Submit({.stream = "beside" + stream, .samples = {sine}});
    engine().Flush();
    EXPECT_TRUE(Eventually([&] { return rig->StatusOf("beside" + stream).origin == 400; }));
    EXPECT_TRUE(Eventually([&] { return !rig->sink.Of(stream).losses.empty(); }));
    EXPECT_TRUE(Sleeps(stream));
    FaultyDisk::read_error = 0;

    ASSERT_TRUE(engine().Drain(kPatience));
    EXPECT_EQ(rig->StatusOf(stream).origin, 3800);
    EXPECT_EQ(engine().counters().damaged_streams, 0);
    EXPECT_THAT(rig->sink.Of(stream).losses, ElementsAre(HasSubstr("waits")));
  }
}

TEST_F(SleepFaultsTest, ASleeperThatStaysUnreadableStartsAfreshFromTheInputThatWaited) {
  Start();
  Hear("a");
  Pass(2min);
  Start();
  FaultyDisk::read_error = EIO;
  for (int i = 0; i < 2; ++i) engine().Submit({.stream = "a", .samples = {sine}});
  engine().Flush();
  EXPECT_TRUE(Eventually([&] { return !rig->sink.Of("a").losses.empty(); }));
  clock.Advance(1min);
  EXPECT_TRUE(engine().Drain(kPatience));
  FaultyDisk::read_error = 0;

  EXPECT_THAT(rig->sink.Of("a").losses, ElementsAre(HasSubstr("waits"), HasSubstr("starts afresh")));
  EXPECT_EQ(engine().counters().damaged_streams, 1);
  EXPECT_EQ(rig->StatusOf("a").origin, 800);
  EXPECT_EQ(rig->StatusOf("a").sequence, 3);
}

TEST_F(SleepFaultsTest, AStopWhileASleeperCannotBeReadKeepsItAndItsInput) {
  Start();
  Hear("a");
  Pass(2min);
  Start();
  FaultyDisk::read_error = EIO;
  engine().Submit({.stream = "a", .samples = {sine}});
  engine().Flush();
  EXPECT_TRUE(Eventually([&] { return !rig->sink.Of("a").losses.empty(); }));
  engine().Stop();
  FaultyDisk::read_error = 0;
  Start();
  EXPECT_EQ(rig->StatusOf("a").origin, 800);
}

TEST_F(SleepFaultsTest, WakingLooksUpNoPath) {
  const ScratchDirectory elsewhere;
  Start();
  Hear("a");
  Pass(2min);
  rig->store.BeginBackup();  // Has it written.
  std::filesystem::rename(directory.path(), elsewhere.path());
  Hear("a");
  EXPECT_EQ(rig->StatusOf("a").origin, 800);
  std::filesystem::rename(elsewhere.path(), directory.path());
}

TEST_F(SleepFaultsTest, NoMoreStreamsSleepOnceManyWaitForAFullDisk) {
  Start({.lockstep = true, .max_streams = 1}, [](auto /*stream*/) {
    StreamSettings settings = RidgeSettings();
    settings.history = {.steps = 50'000};
    return settings;
  });
  const std::vector<double> values = NoisySine(50'000);
  const auto admit = [&](int name) {
    Pass(6s);
    return SendValues(engine(), std::to_string(name), values) == Admission::kAccepted;
  };
  ASSERT_TRUE(admit(0));
  rig->store.BeginBackup();
  FaultyDisk::write_error = ENOSPC;
  int admitted = 1;
  while (admitted < 50 && admit(admitted)) ++admitted;
  FaultyDisk::write_error = 0;
  EXPECT_LT(admitted, 50);
  EXPECT_TRUE(Eventually([&] { return admit(admitted); }));
  Start();
  for (int i = 0; i <= admitted; ++i) EXPECT_EQ(rig->StatusOf(std::to_string(i)).origin, values.size());
}

}  // namespace
}  // namespace takens
