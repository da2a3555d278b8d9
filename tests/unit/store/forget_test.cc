#include <gmock/gmock.h>

#include "unit/store/residency_fixture.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using ForgetTest = ResidencyFixture;

TEST_F(ForgetTest, TheStreamsThatItDeletesAreNamedOnceUnlessTheyComeBack) {
  Start({.lockstep = true, .forget_after_ns = std::chrono::nanoseconds(5min).count()});
  for (const char* stream : {"gone", "back"}) Hear(stream);
  Pass(4min);
  EXPECT_TRUE(Sleeps("gone") && engine().Has("gone"));
  EXPECT_THAT(engine().TakeDeleted(), IsEmpty());
  Pass(2min);
  Hear("back");
  EXPECT_FALSE(engine().Has("gone"));
  EXPECT_THAT(engine().TakeDeleted(), ElementsAre("gone"));
  EXPECT_THAT(engine().TakeDeleted(), IsEmpty());
}

TEST_F(ForgetTest, AForgottenNameLeavesTheListAndItsSequenceStillRises) {
  Start();
  for (const char* stream : {"asleep", "awake"}) {
    Pass(2min);
    for (int i = 0; i < 3; ++i) Hear(stream);
  }
  ASSERT_TRUE(Sleeps("asleep"));
  for (const char* stream : {"asleep", "awake"}) Forget(stream);
  EXPECT_THAT(engine().ReportAll(), IsEmpty());
  EXPECT_TRUE(Eventually([&] {
    const ScratchDirectory killed;
    CopyAsIfKilled(directory, killed);
    return Rig(killed).engine.counters().streams == 0;
  }));

  Start();
  EXPECT_THAT(engine().ReportAll(), IsEmpty());
  for (const char* stream : {"asleep", "awake"}) Hear(stream, 5);
  Start();
  for (const char* stream : {"asleep", "awake"}) {
    EXPECT_EQ(rig->StatusOf(stream).origin, 5);
    EXPECT_EQ(rig->StatusOf(stream).sequence, 4);
  }
}

TEST_F(ForgetTest, ForgetAfterCountsOnlySilenceWhileADaemonRunsWithThatSetting) {
  const auto after = [](std::chrono::nanoseconds time) {
    return EngineOptions{.lockstep = true, .forget_after_ns = time.count()};
  };
  Start(after(1h));
  for (const char* stream : {"gone", "live"}) Hear(stream);
  Pass(20min);

  Start(after(10min));
  Pass(6min);
  Hear("live");
  clock.Advance(24h * 30);
  Start(after(10min));
  Pass(3min);
  EXPECT_EQ(engine().counters().streams, 2);
  Pass(2min);
  EXPECT_FALSE(engine().Report("gone"));
  EXPECT_THAT(rig->sink.Of("gone").losses, ElementsAre(HasSubstr("--forget-after")));
  EXPECT_EQ(engine().counters().forgotten_streams, 1);

  clock.Advance(24h);  // As when the machine is suspended.
  Pass(1s);
  EXPECT_EQ(rig->StatusOf("live").origin, 800);
}

TEST_F(ForgetTest, ANewForgetAfterSparesSavedStreamsForAnHour) {
  const auto settings = [](std::string_view stream) {
    StreamSettings result = RidgeSettings();
    result.hold = stream == "held";
    return result;
  };
  Start({.lockstep = true}, settings);
  for (const char* stream : {"saved", "heard again", "held"}) Hear(stream);
  Start({.lockstep = true, .forget_after_ns = std::chrono::nanoseconds(3s).count()}, settings);
  for (const char* stream : {"heard again", "new", "held"}) Hear(stream);
  Pass(5s);
  EXPECT_FALSE(engine().Has("heard again") || engine().Has("new") || engine().Has("held"));
  Pass(59min);
  EXPECT_TRUE(engine().Has("saved"));
  Pass(2min);
  EXPECT_FALSE(engine().Has("saved"));
}

}  // namespace
}  // namespace takens
