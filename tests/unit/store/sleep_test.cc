#include <gmock/gmock.h>

#include "unit/store/residency_fixture.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

using SleepTest = ResidencyFixture;

TEST_F(SleepTest, ASilentStreamSleepsWithItsReportAndWakesAsIfItNeverHad) {
  CollectingSink sink;
  Engine reference({.lockstep = true}, RidgeSettings, sink);
  Start();
  for (const bool restart : {true, false}) {
    SendValues(reference, "a", sine);
    Hear("a");
    EXPECT_EQ(rig->sink.Of("a").forecasts.back(), sink.Of("a").forecasts.back());
    Pass(59s);
    EXPECT_FALSE(Sleeps("a"));
    Pass(5min);
    if (restart) Start();
    EXPECT_TRUE(Sleeps("a"));
    EXPECT_EQ(engine().counters().sleeping_streams, 1);
    EXPECT_EQ(engine().ReportAll().size(), 1);
    EXPECT_EQ(rig->ForecastOf("a"), sink.Of("a").forecasts.back());
    EXPECT_EQ(engine().Report("a", 10)->history.values, reference.Report("a", 10)->history.values);
    EXPECT_TRUE(Sleeps("a"));
  }
  SendValues(reference, "a", sine);
  Hear("a");
  EXPECT_FALSE(Sleeps("a"));
  EXPECT_EQ(rig->sink.Of("a").forecasts.back(), sink.Of("a").forecasts.back());
  EXPECT_THAT(rig->sink.Of("a").losses, IsEmpty());
}

TEST_F(SleepTest, ASleeperGoesStaleOnTimeAndItsEventEndsWhenItWakesOrIsForgotten) {
  Start({.max_streams = 2});
  const auto stale_events = [&](const char* stream) {
    std::vector<bool> ended;
    for (const Event& event : rig->sink.Of(stream).events) {
      if (event.kind == EventKind::kStale) ended.push_back(event.ended);
    }
    return ended;
  };
  for (const char* stream : {"woken", "forgotten"}) {
    Hear(stream);
    ASSERT_TRUE(FinishesTraining(engine(), stream));
  }
  Pass(6s);
  for (const char* stream : {"c", "d"}) {
    ASSERT_EQ(Hear(stream), Admission::kAccepted);
    ASSERT_TRUE(FinishesTraining(engine(), stream));
  }
  ASSERT_TRUE(Sleeps("woken") && Sleeps("forgotten"));
  EXPECT_THAT(stale_events("woken"), IsEmpty());

  Pass(10min);
  ASSERT_TRUE(Sleeps("woken") && Sleeps("forgotten"));
  EXPECT_EQ(rig->StatusOf("woken").state, StreamState::kStale);
  EXPECT_THAT(stale_events("woken"), ElementsAre(false));
  Hear("woken");
  Forget("forgotten");
  EXPECT_THAT(stale_events("woken"), ElementsAre(false, true));
  EXPECT_THAT(stale_events("forgotten"), ElementsAre(false, true));
}

TEST_F(SleepTest, AHeldStreamNeverSleepsAndWakesWhenItBecomesOne) {
  const auto holding = [](std::string_view only) {
    return [only](std::string_view stream) {
      StreamSettings settings = RidgeSettings();
      settings.hold = only.empty() || stream == only;
      return settings;
    };
  };
  Start({.lockstep = true}, holding("held"));
  for (const char* stream : {"held", "plain"}) Hear(stream);
  Pass(5min);
  EXPECT_FALSE(Sleeps("held"));
  EXPECT_TRUE(Sleeps("plain"));
  engine().Reconfigure(holding(""));
  Pass(5min);
  EXPECT_FALSE(Sleeps("plain"));
}

TEST_F(SleepTest, ASleeperShowsNewSettingsButAMistakenOneCostsItNothing) {
  Start();
  Hear("a");
  Pass(2min);
  const Forecast before = rig->ForecastOf("a");
  Start({.lockstep = true},
        [](auto /*stream*/) { return StreamSettings{.horizon = {.steps = 2}, .history = {.steps = 20}}; });
  EXPECT_TRUE(Sleeps("a"));
  EXPECT_EQ(rig->StatusOf("a").horizon_steps, 2);

  Start();
  EXPECT_EQ(rig->ForecastOf("a"), before);
  engine().Reconfigure([](auto /*stream*/) { return StreamSettings{.horizon = {.steps = 3}}; });
  Hear("a", 1);
  EXPECT_EQ(rig->sink.Of("a").forecasts.back().prediction.values.size(), 3);
}

}  // namespace
}  // namespace takens
